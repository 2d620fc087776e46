package vterm

// writeAtOnce writes nothing, since any write to ConPTY's pipe may wait.
func (p *ptyProcess) writeAtOnce([]byte) int { return 0 }
