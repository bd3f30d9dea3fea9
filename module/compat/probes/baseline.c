// SPDX-License-Identifier: GPL-2.0
/* Checks the toolchain: this file compiles for every kernel. */
#include <linux/module.h>
