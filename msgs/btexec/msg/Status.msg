# The executor's state. Latched, sent on each change and at least twice a second as a heartbeat.
builtin_interfaces/Time stamp

string state               # inactive, idle, waiting, running, paused or stopping
string tree                # the main tree's ID
uint64 run                 # counts runs from 1
uint64 ticks               # since the node started

string result              # of the last run that ended: SUCCESS, FAILURE, SKIPPED or STOPPED
string cause               # why that run ended
string last_halt           # the latest halt, its cause and how its cancel went

string[] running           # the leaves that are running
string[] waiting_for       # what keeps a run from starting or going on
string[] stopping          # halted goals that have not ended yet
