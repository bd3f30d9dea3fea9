// SPDX-License-Identifier: GPL-2.0
/*
 * Detects that __skb_recv_udp() is told apart from its flags not to block, as before Linux
 * 5.19.
 */
#include <net/udp.h>

struct sk_buff *(*probe)(struct sock *, unsigned int, int, int *,
			 int *) = __skb_recv_udp;
