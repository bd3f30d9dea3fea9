// SPDX-License-Identifier: GPL-2.0
/* Records outgoing TCP connections, at the moment that they are established. */
#include <net/tcp.h>
#include <trace/events/sock.h>

#include "flow/flow.h"
#include "network.h"

/*
 * This runs in the connecting task, with the socket locked, after its port is
 * chosen and before the SYN is sent.
 *
 * A kernel socket counts only if it connects within connect(), as the one does
 * that carries the connection of an SMC socket.
 */
PROVCAP_FUNCTION_HOOK(tcp_connect, (struct sock *, sk))
{
	struct provcap_object socket, *pending;

	if (!provcap_in_user_task() ||
	    !(provcap_is_user_sock(sk) || provcap_in_syscall(connect)) ||
	    !provcap_object_of_sock(&socket, sk, PROVCAP_OUT))
		return;

	/*
	 * TCP Fast Open sends data with the SYN. The socket had no peer when
	 * the send hook ran, so the send is recorded here.
	 */
	if (tcp_sk(sk)->fastopen_req)
		provcap_flow(&socket, PROVCAP_OUT);

	pending = provcap_connect_begin(sk);
	if (pending)
		*pending = socket;
}

/*
 * This runs with the socket locked, and usually in a softirq, so the current
 * task has nothing to do with the connection.
 */
PROVCAP_TRACEPOINT_HOOK(inet_sock_set_state, (const struct sock *, sk),
			(int, old_state), (int, new_state))
{
	/* A simultaneous open passes through SYN_RECV. */
	if ((old_state != TCP_SYN_SENT && old_state != TCP_SYN_RECV) ||
	    new_state == TCP_SYN_SENT || new_state == TCP_SYN_RECV)
		return;
	if (new_state == TCP_ESTABLISHED)
		provcap_connect_succeed(sk);
	else
		provcap_connect_end(sk);
}

const struct provcap_site provcap_tcp_sites[] = {
	{ PROVCAP_TRACEPOINT(inet_sock_set_state), .any_cgroup = true },
	{ PROVCAP_FUNCTION(tcp_connect),
	  PROVCAP_FOR(EVENT(SOCKET_CONNECT), EVENT(SOCKET_SEND)) },
	{},
};
