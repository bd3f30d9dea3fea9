# The default policy records everything, as the module does when it is loaded.
# Every key is optional; provcap-policy(5) describes them.
#
#   provcap policy check FILE    says what a file means, or what is wrong with it
#   provcap policy apply FILE    puts it in force

# These are kept whatever the next four keys and sampling say.
always_include_path_prefixes: []

exclude_path_prefixes: []
exclude_comms: []
exclude_uids: []
include_only: {}

# Events that are not recorded at all, such as capability.use.
disable: []

cgroups:
  include: []
  exclude: []

# The share that is kept of file, network or ipc events.
sample: {}

argv_max_bytes: 4096

# Environments often hold passwords, and the journal would keep them.
capture_env: false

flow_cache: true
