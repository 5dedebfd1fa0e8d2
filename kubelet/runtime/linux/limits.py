"""What one Pod may use of the simulation. docs/containers.md says what happens past a limit."""

DISK_BYTES = 1024 * 1024
FILES = 500
LONGEST_PATH = 1024

LOG_LINES = 100
LONGEST_LOG_LINE = 1000

# For each container.
PROCESSES = 32
PIPE_BYTES = 16 * 1024
DESCRIPTORS = 20

# For each shell.
SCRIPT_BYTES = 64 * 1024
VARIABLE_BYTES = 128 * 1024
WORDS_IN_A_COMMAND = 70_000
LONGEST_PATTERN = 4096
NESTING = 40
# Commands inside commands. With more, the saved script would be too deep for the JSON library.
NESTED_COMMANDS = 12
UNFINISHED_COMMANDS = 1000

# Work is counted in steps. A simple command takes about five, and 1,000 bytes about three.
BYTES_IN_A_STEP = 300
STEPS_IN_A_SECOND = 500
# A process that has been idle may do this many steps at once.
BURST_STEPS = 8000
# One command may do this many steps without letting another process run.
STEPS_IN_A_TURN = 20_000
# A kubelet that was away catches up with this many steps. The rest of that time is skipped.
CATCH_UP_STEPS = 20_000
