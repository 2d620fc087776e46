package git

import "slices"

// RepositoryVariables returns the names of the variables that point git at another
// repository than its folder's. What is started from a git hook has them.
func RepositoryVariables() []string { return slices.Clone(repositoryVariables) }
