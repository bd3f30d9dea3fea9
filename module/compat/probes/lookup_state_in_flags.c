// SPDX-License-Identifier: GPL-2.0
/* Detects that a path lookup keeps its state among its flags, as it does before Linux 5.13. */
#include <linux/namei.h>

int probe = LOOKUP_JUMPED;
