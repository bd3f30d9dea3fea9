#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Stands in for update-rc.d under install-packages, and registers a new init script as disabled.
[ "${2-}" != defaults ] || set -- "$1" defaults-disabled
exec /usr/sbin/update-rc.d "$@"
