// SPDX-License-Identifier: GPL-2.0
/* Records outgoing TCP connections, at the moment that they are established. */
#include <net/tcp.h>
#include <trace/events/sock.h>

#include "flow/flow.h"
#include "hooks.h"
#include "object/socket.h"
#include "state/op_state.h"

/*
 * This runs in the connecting task, with the socket locked, after its port is
 * chosen and before the SYN is sent. The process is saved for the hook below.
 */
PROVCAP_FUNCTION_HOOK(tcp_connect, (struct sock *, sk))
{
	struct provcap_connect_state *pending;
	struct provcap_object socket;

	if (!provcap_in_user_task() ||
	    !provcap_object_of_sock(&socket, sk, PROVCAP_OUT))
		return;

	/*
	 * TCP Fast Open sends data with the SYN. The socket had no peer when
	 * the send hook ran, so the send is recorded here.
	 */
	if (tcp_sk(sk)->fastopen_req)
		provcap_flow(&socket, PROVCAP_OUT);

	pending = provcap_op_state_claim(PROVCAP_OP_CONNECT, sk);
	if (!pending) {
		provcap_event_lose(PROVCAP_EVENT_SOCKET_CONNECT);
		return;
	}
	provcap_process_describe(&pending->process, current);
	pending->socket = socket;
}

/*
 * This runs with the socket locked, and usually in a softirq, so the current
 * task has nothing to do with the connection.
 */
PROVCAP_TRACEPOINT_HOOK(inet_sock_set_state, (const struct sock *, sk),
			(int, old_state), (int, new_state))
{
	struct provcap_connect_state *pending;
	struct provcap_event event;

	/* A simultaneous open passes through SYN_RECV. */
	if ((old_state != TCP_SYN_SENT && old_state != TCP_SYN_RECV) ||
	    new_state == TCP_SYN_SENT || new_state == TCP_SYN_RECV)
		return;
	pending = provcap_op_state_find(PROVCAP_OP_CONNECT, sk);
	if (!pending)
		return;

	if (new_state == TCP_ESTABLISHED) {
		provcap_event_begin_as(&event, PROVCAP_EVENT_SOCKET_CONNECT,
				       &pending->process);
		provcap_event_add_object(&event, &pending->socket);
		provcap_event_submit(&event);
		provcap_flow_new_channel(&pending->socket.node);
	}
	provcap_op_state_release(PROVCAP_OP_CONNECT, sk);
}

const struct provcap_site provcap_tcp_sites[] = {
	{ PROVCAP_TRACEPOINT(inet_sock_set_state), .any_cgroup = true },
	{ PROVCAP_FUNCTION(tcp_connect),
	  PROVCAP_FOR(EVENT(SOCKET_CONNECT), EVENT(SOCKET_SEND)) },
	{},
};
