// SPDX-License-Identifier: GPL-2.0
/*
 * Records the creation of sockets, and bind, listen, connect and accept. tcp.c
 * records the connects of TCP.
 */
#include <net/inet_common.h>
#include <net/ipv6.h>
#include <net/sock.h>

#include "flow/flow.h"
#include "hooks.h"
#include "object/socket.h"

/* The caller holds the socket open until the probed function returns. */
struct socket_call {
	struct socket *socket;
};

static void record_socket(u16 type, const struct provcap_object *object)
{
	struct provcap_event event;

	provcap_event_begin(&event, type);
	provcap_event_add_object(&event, object);
	provcap_event_submit(&event);
}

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

/* A socket that has no file belongs to the kernel, and is not recorded. */
static bool save_socket(struct socket_call *call, struct socket *socket)
{
	call->socket = socket;
	return socket->file && provcap_in_user_task();
}

static void record_call(u16 type, const struct socket_call *call)
{
	struct provcap_object object;

	provcap_object_describe_sock(&object, call->socket->sk);
	record_socket(type, &object);
}

PROVCAP_ENTRY_HOOK(inet_bind, (struct socket_call *, call),
		   (struct socket *, socket), (struct sockaddr *, address),
		   (int, length))
{
	return save_socket(call, socket);
}

PROVCAP_RETURN_HOOK(inet_bind, (struct socket_call *, call), (int, result))
{
	if (result >= 0)
		record_call(PROVCAP_EVENT_SOCKET_BIND, call);
}

PROVCAP_ENTRY_HOOK(inet6_bind, (struct socket_call *, call),
		   (struct socket *, socket), (struct sockaddr *, address),
		   (int, length))
{
	return save_socket(call, socket);
}

PROVCAP_RETURN_HOOK(inet6_bind, (struct socket_call *, call), (int, result))
{
	if (result >= 0)
		record_call(PROVCAP_EVENT_SOCKET_BIND, call);
}

PROVCAP_ENTRY_HOOK(unix_bind, (struct socket_call *, call),
		   (struct socket *, socket), (struct sockaddr *, address),
		   (int, length))
{
	return save_socket(call, socket);
}

PROVCAP_RETURN_HOOK(unix_bind, (struct socket_call *, call), (int, result))
{
	if (result >= 0)
		record_call(PROVCAP_EVENT_SOCKET_BIND, call);
}

PROVCAP_ENTRY_HOOK(inet_listen, (struct socket_call *, call),
		   (struct socket *, socket), (int, backlog))
{
	return save_socket(call, socket);
}

PROVCAP_RETURN_HOOK(inet_listen, (struct socket_call *, call), (int, result))
{
	if (result >= 0)
		record_call(PROVCAP_EVENT_SOCKET_LISTEN, call);
}

PROVCAP_ENTRY_HOOK(unix_listen, (struct socket_call *, call),
		   (struct socket *, socket), (int, backlog))
{
	return save_socket(call, socket);
}

PROVCAP_RETURN_HOOK(unix_listen, (struct socket_call *, call), (int, result))
{
	if (result >= 0)
		record_call(PROVCAP_EVENT_SOCKET_LISTEN, call);
}

/*
 * The connect cannot fail after this hook. @accepted is the new socket that
 * accept() will return to the listener.
 */
PROVCAP_LSM_HOOK(unix_stream_connect, (struct sock *, sk),
		 (struct sock *, listener), (struct sock *, accepted))
{
	struct provcap_object object;

	if (!provcap_in_user_task())
		return;
	provcap_object_of_unix(&object, sk, listener, accepted);
	object.new_channel = true;
	record_socket(PROVCAP_EVENT_SOCKET_CONNECT, &object);
	provcap_flow_new_channel(&object.node);
}

/*
 * This runs in the task that called accept(), with the socket locked and bottom
 * halves disabled.
 */
PROVCAP_LSM_HOOK(sock_graft, (struct sock *, sk), (struct socket *, parent))
{
	struct provcap_object object;

	if (!provcap_in_user_task() || !parent->file ||
	    !provcap_object_of_sock(&object, sk, PROVCAP_IN))
		return;
	record_socket(PROVCAP_EVENT_SOCKET_ACCEPT, &object);
	provcap_flow_task_received(current);
}

const struct provcap_site provcap_socket_sites[] = {
	{ PROVCAP_LSM(socket_post_create), PROVCAP_FOR(EVENT(SOCKET_CREATE)) },
	{ PROVCAP_RETURN(inet_bind), PROVCAP_FOR(EVENT(SOCKET_BIND)) },
	{ PROVCAP_RETURN(inet6_bind), PROVCAP_FOR(EVENT(SOCKET_BIND)) },
	{ PROVCAP_RETURN(unix_bind), PROVCAP_FOR(EVENT(SOCKET_BIND)) },
	{ PROVCAP_RETURN(inet_listen), PROVCAP_FOR(EVENT(SOCKET_LISTEN)) },
	{ PROVCAP_RETURN(unix_listen), PROVCAP_FOR(EVENT(SOCKET_LISTEN)) },
	{ PROVCAP_LSM(unix_stream_connect),
	  PROVCAP_FOR(EVENT(SOCKET_CONNECT)) },
	{ PROVCAP_LSM(sock_graft), PROVCAP_FOR(EVENT(SOCKET_ACCEPT)) },
	{},
};
