// SPDX-License-Identifier: GPL-2.0
/* Detects the LSM hook inode_init_security_anon, which came in Linux 5.12. */
#include <linux/security.h>

void *probe = security_inode_init_security_anon;
