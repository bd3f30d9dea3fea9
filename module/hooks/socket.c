// SPDX-License-Identifier: GPL-2.0
/*
 * Records the creation of sockets, and bind, listen, connect and accept. TCP,
 * SCTP and vsock have files of their own for the sites that only they have.
 */
#include <net/inet_common.h>

#include "flow/flow.h"
#include "network.h"

PROVCAP_LSM_HOOK(socket_post_create, (struct socket *, socket), (int, family),
		 (int, type), (int, protocol), (int, kernel))
{
	struct provcap_object object;
	struct provcap_event event;

	if (kernel || !socket->sk || !provcap_in_user_task())
		return;

	provcap_object_describe_sock(&object, socket->sk);
	object.new_channel = family == AF_UNIX;
	provcap_event_begin(&event, PROVCAP_EVENT_SOCKET_CREATE);
	provcap_event_add_object(&event, &object);
	provcap_event_add_number(&event, PROVCAP_FIELD_FAMILY, family);
	provcap_event_add_number(&event, PROVCAP_FIELD_SOCKET_TYPE, type);
	provcap_event_submit(&event);
	if (object.new_channel)
		provcap_flow_new_channel(&object.node);
}

/* clang-format off */
PROVCAP_BIND_HOOKS(inet_bind)
PROVCAP_BIND_HOOKS(inet6_bind)
PROVCAP_BIND_HOOKS(mptcp_bind)
PROVCAP_BIND_HOOKS(unix_bind)
PROVCAP_LISTEN_HOOKS(inet_listen)
PROVCAP_LISTEN_HOOKS(mptcp_listen)
PROVCAP_LISTEN_HOOKS(unix_listen)
/* clang-format on */

/*
 * The connect cannot fail after this hook. @accepted is the new socket that
 * accept() will return to the listener.
 */
PROVCAP_LSM_HOOK(unix_stream_connect, (struct sock *, sk),
		 (struct sock *, listener), (struct sock *, accepted))
{
	struct provcap_object object;

	if (!provcap_is_user_sock(sk))
		return;
	provcap_object_of_unix(&object, sk, listener, accepted);
	object.new_channel = true;
	provcap_record_socket(PROVCAP_EVENT_SOCKET_CONNECT, &object);
	provcap_flow_new_channel(&object.node);
}

/*
 * This runs in the task that called accept(), with the socket locked and bottom
 * halves disabled.
 */
PROVCAP_LSM_HOOK(sock_graft, (struct sock *, sk), (struct socket *, parent))
{
	struct provcap_object object;

	if (!provcap_is_user_socket(parent))
		return;
	if (!(provcap_sock_is_sctp(sk) &&
	      provcap_object_of_accepted_sctp(&object, sk)) &&
	    !provcap_object_describe_sock(&object, sk))
		return;
	provcap_record_socket(PROVCAP_EVENT_SOCKET_ACCEPT, &object);
	/* This can come before the connect of a vsock client on this host. */
	if (sk->sk_family == AF_VSOCK)
		provcap_flow_new_channel(&object.node);
	provcap_flow_task_received(current);
}

const struct provcap_site provcap_socket_sites[] = {
	{ PROVCAP_LSM(socket_post_create), PROVCAP_FOR(EVENT(SOCKET_CREATE)) },
	{ PROVCAP_RETURN(inet_bind), PROVCAP_FOR(EVENT(SOCKET_BIND)) },
	{ PROVCAP_RETURN(inet6_bind), PROVCAP_FOR(EVENT(SOCKET_BIND)) },
	{ PROVCAP_RETURN(mptcp_bind), PROVCAP_FOR(EVENT(SOCKET_BIND)),
	  .optional = !IS_ENABLED(CONFIG_MPTCP) },
	{ PROVCAP_RETURN(unix_bind), PROVCAP_FOR(EVENT(SOCKET_BIND)) },
	{ PROVCAP_RETURN(inet_listen), PROVCAP_FOR(EVENT(SOCKET_LISTEN)) },
	{ PROVCAP_RETURN(mptcp_listen), PROVCAP_FOR(EVENT(SOCKET_LISTEN)),
	  .optional = !IS_ENABLED(CONFIG_MPTCP) },
	{ PROVCAP_RETURN(unix_listen), PROVCAP_FOR(EVENT(SOCKET_LISTEN)) },
	{ PROVCAP_LSM(unix_stream_connect),
	  PROVCAP_FOR(EVENT(SOCKET_CONNECT)) },
	{ PROVCAP_LSM(sock_graft), PROVCAP_FOR(EVENT(SOCKET_ACCEPT)) },
	{},
};
