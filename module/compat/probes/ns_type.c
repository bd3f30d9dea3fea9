// SPDX-License-Identifier: GPL-2.0
/* Detects that a namespace holds its own type, as it does since Linux 6.18. */
#include <linux/ns_common.h>

size_t probe = offsetof(struct ns_common, ns_type);
