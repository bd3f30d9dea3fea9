// SPDX-License-Identifier: GPL-2.0
/* Detects the LSM hook sb_delete, which came in Linux 5.13. */
#include <linux/security.h>

void *probe = security_sb_delete;
