// SPDX-License-Identifier: GPL-2.0
/*
 * Records the creation of sockets, and bind, listen, connect and accept. TCP,
 * SCTP and vsock have files of their own for the sites that only they have.
 */
#include <linux/un.h>
#include <net/tcp.h>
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

/* Resolvers connect UDP sockets only to ask whether there is a route. */
bool provcap_connect_call_enter(struct provcap_connect_call *call,
				struct socket *socket, const void *address,
				int length)
{
	if (!provcap_is_user_socket(socket) || provcap_sock_is_udp(socket->sk))
		return false;
	*call = (struct provcap_connect_call){ socket->sk, address, length };
	if (!provcap_sock_is_tcp(socket->sk))
		return true;
	if (socket->sk->sk_protocol != IPPROTO_TCP)
		return false;
	call->write_seq = READ_ONCE(tcp_sk(socket->sk)->write_seq);
	/* Otherwise the call only collects the result of an earlier one. */
	return READ_ONCE(socket->state) == SS_UNCONNECTED;
}

/*
 * Whether a connect() has failed in a way that tcp.c does not see. Sending a SYN would
 * have moved the sequence number. A missing unix socket is no attempt.
 */
static bool failed_early(const struct provcap_connect_call *call, int result)
{
	if (result != -ECONNREFUSED && result != -ETIMEDOUT &&
	    result != -ENETUNREACH && result != -EHOSTUNREACH &&
	    result != -EACCES && result != -EPERM)
		return false;
	return !provcap_sock_is_tcp(call->sk) ||
	       READ_ONCE(tcp_sk(call->sk)->write_seq) == call->write_seq;
}

void provcap_connect_call_leave(const struct provcap_connect_call *call,
				int result)
{
	const struct sockaddr_in6 *ipv6 = (const void *)call->address;
	const struct sockaddr_in *ipv4 = (const void *)call->address;
	const char *name = call->address->__data;
	int family = call->address->ss_family;
	int room = call->length - (int)sizeof(sa_family_t);
	struct provcap_object object;
	struct provcap_event event;

	if (!failed_early(call, result) || room <= 0)
		return;
	provcap_object_begin_socket(&object, call->sk);
	provcap_event_begin(&event, PROVCAP_EVENT_SOCKET_FAIL);
	if (family == AF_INET && call->length >= sizeof(*ipv4))
		provcap_address_set_ipv4(&object.socket.remote.address,
					 ipv4->sin_addr.s_addr, ipv4->sin_port);
	else if (family == AF_INET6 && call->length >= SIN6_LEN_RFC2133)
		provcap_address_set_ipv6(&object.socket.remote.address,
					 &ipv6->sin6_addr, ipv6->sin6_port);
	else if (family == AF_UNIX)
		provcap_event_add(&event, PROVCAP_FIELD_REMOTE_NAME, 0, name,
				  *name ? strnlen(name, room) : room);
	provcap_record_failure(&event, &object, result);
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
	object.socket.handshake = provcap_accepted_handshake(sk, &object);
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
