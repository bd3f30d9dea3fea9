// SPDX-License-Identifier: GPL-2.0
/* Detects that a namespace starts with its own reference count, as it does before Linux 5.11. */
#include <linux/utsname.h>

size_t probe = offsetof(struct uts_namespace, kref);
