#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Stands in for invoke-rc.d and deb-systemd-invoke under install-packages, and starts or
# stops nothing.
exit 0
