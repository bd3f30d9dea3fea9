# Record one container or service, and nothing else on the host.
#
# Put its cgroup below, as "cat /proc/PID/cgroup" shows it after "0::". All that
# is under it is covered, and it need not exist yet. A runtime names a container's
# own cgroup anew each time, so start it under one that stays:
#
#   podman run --cgroup-parent=watched.slice ...
#   docker run --cgroup-parent=watched.slice ...

cgroups:
  include:
    - /watched.slice
