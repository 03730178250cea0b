package proc

import (
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// processGroup is a Job Object, which holds a program and all that it starts.
type processGroup struct{ job windows.Handle }

// startGroup starts cmd in a Job Object. Windows has no way to ask a job to
// stop, so it is killed when cmd's context ends.
func startGroup(cmd *exec.Cmd, runsHooks bool) (processGroup, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return processGroup{}, fmt.Errorf("creating a job object: %w", err)
	}
	group := processGroup{job}
	cmd.SysProcAttr = &syscall.SysProcAttr{HideWindow: true, CreationFlags: windows.CREATE_NO_WINDOW}
	cmd.Cancel = func() error { return errors.Join(windows.TerminateJobObject(job, 1), cmd.Process.Kill()) }
	if err := cmd.Start(); err != nil {
		group.release()
		return processGroup{}, err
	}
	if err := group.add(cmd.Process.Pid, !runsHooks); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		group.release()
		return processGroup{}, fmt.Errorf("putting %s in a job object: %w", cmd.Path, err)
	}
	return group, nil
}

func (g processGroup) kill() { _ = windows.TerminateJobObject(g.job, 1) }

func (g processGroup) release() { _ = windows.CloseHandle(g.job) }

// add puts a process in the job. With killOnClose, Windows kills the job when
// its handle closes, which also happens when this process dies.
func (g processGroup) add(pid int, killOnClose bool) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	if killOnClose {
		limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	}
	if _, err := windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	return windows.AssignProcessToJobObject(g.job, process)
}
