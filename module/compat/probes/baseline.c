// SPDX-License-Identifier: GPL-2.0
/* Compiles for every kernel, unless the toolchain is broken. */
#include <linux/module.h>
