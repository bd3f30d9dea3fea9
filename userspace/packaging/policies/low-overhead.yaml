# For build fleets: every process, connection and change of privilege, but not
# the files that builds churn through. A trace says that a policy was hiding events.

always_include_path_prefixes:
  - /etc
  - /root
  - /usr/local
  - /var/spool/cron

# Add your own work and cache folders. /tmp is left in, since intruders use it.
exclude_path_prefixes:
  - /builds
  - /nix/store
  - /usr/include
  - /usr/lib/gcc
  - /usr/lib/locale
  - /usr/share/locale
  - /var/cache/ccache

# If builds run in containers, uncomment this. Any user who can make a mount
# namespace can then hide file events, by mounting anything at /builds.
# exclude_paths_in_all_mounts: true

# These make no edge in the graph.
disable:
  - capability.use
  - descriptor.dup
  - file.open

# Compilers have long command lines.
argv_max_bytes: 1024
