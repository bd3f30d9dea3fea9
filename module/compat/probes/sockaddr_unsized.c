// SPDX-License-Identifier: GPL-2.0
/* Detects that bind methods take a struct sockaddr_unsized, as they do since Linux 6.19. */
#include <linux/socket.h>

size_t probe = sizeof(struct sockaddr_unsized);
