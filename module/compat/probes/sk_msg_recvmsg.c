// SPDX-License-Identifier: GPL-2.0
/* Detects that datagram sockets receive from a BPF sockmap, as they do since Linux 5.13. */
#include <linux/skmsg.h>

void *probe = sk_msg_recvmsg;
