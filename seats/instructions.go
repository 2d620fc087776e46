package seats

// InstructionKeeper is an Adapter whose CLI does not always show its model the
// instructions of the room's MCP server, so that the adapter has to.
type InstructionKeeper interface {
	KeepInstructions(text string)
}

// KeepInstructions takes the instructions that the room's MCP server has just given
// the seat's CLI.
func (s *Seat) KeepInstructions(text string) {
	defer s.recoverPanic()
	if keeper, ok := s.adapter.(InstructionKeeper); ok {
		keeper.KeepInstructions(text)
	}
}
