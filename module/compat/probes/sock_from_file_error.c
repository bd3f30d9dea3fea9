// SPDX-License-Identifier: GPL-2.0
/* Detects that sock_from_file() takes a pointer for the error, as it does before Linux 5.11. */
#include <linux/net.h>

struct socket *(*probe)(struct file *, int *) = sock_from_file;
