package program

// onStdoutClosed does nothing: on Windows a closed stdout shows at the next write.
func onStdoutClosed(func()) {}
