# A policy with every key of release 1.
always_include_path_prefixes: [/etc, /root/.ssh]
exclude_path_prefixes: [/builds, /nix/störe]
exclude_comms: [cc1, "null", "~", "a: b", "#"]
exclude_uids: [998]
include_only: {file.open: [/etc, /home]}
disable: [capability.use]
cgroups: {include: [/system.slice/web.service], exclude: [/user.slice]}
sample: {file: 0.000001, network: 0.5}
argv_max_bytes: 100
capture_env: true
flow_cache: false
exclude_paths_in_all_mounts: true
