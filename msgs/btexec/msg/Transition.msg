# One node's change of status.
uint32 node                # depth-first index in the tree, subtrees expanded, from 0
string name
string status              # IDLE, RUNNING, SUCCESS, FAILURE, SKIPPED or HALTED
string cause               # for a halted leaf
