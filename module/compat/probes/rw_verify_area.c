// SPDX-License-Identifier: GPL-2.0
/* Detects that modules can call rw_verify_area(), as they can since Linux 5.18. */
#include <linux/fs.h>

void *probe = rw_verify_area;
