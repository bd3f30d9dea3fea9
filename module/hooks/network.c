// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the records that several protocols share. A connection that a process has
 * asked for is kept here until it is established.
 */
#include "emit/attempts.h"
#include "flow/flow.h"
#include "network.h"
#include "state/op_state.h"

void provcap_record_socket(u16 type, const struct provcap_object *object)
{
	struct provcap_event event;

	provcap_event_begin(&event, type);
	provcap_event_add_object(&event, object);
	provcap_event_submit(&event);
}

/* Record a call that is about @socket itself, such as a bind. */
void provcap_record_socket_call(u16 type, struct socket *socket)
{
	struct provcap_object object;

	provcap_object_describe_sock(&object, socket->sk);
	provcap_record_socket(type, &object);
}

/*
 * The current process asks for a connection. Returns the object that the caller
 * must describe before the connection succeeds, or NULL if there is no room.
 */
struct provcap_object *provcap_connect_begin(const void *owner)
{
	struct provcap_connect_state *pending =
		provcap_op_state_claim(PROVCAP_OP_CONNECT, owner);

	if (!pending) {
		provcap_event_lose(PROVCAP_EVENT_SOCKET_CONNECT);
		return NULL;
	}
	provcap_process_describe(&pending->process, current);
	pending->login = provcap_task_login(current);
	return &pending->socket;
}

/* The same object again, or NULL if no process has asked for this connection. */
struct provcap_object *provcap_connect_pending(const void *owner)
{
	struct provcap_connect_state *pending =
		provcap_op_state_find(PROVCAP_OP_CONNECT, owner);

	return pending ? &pending->socket : NULL;
}

/* Record the connection, if a process has asked for it, and forget it. */
void provcap_connect_succeed(const void *owner)
{
	struct provcap_connect_state *pending =
		provcap_op_state_find(PROVCAP_OP_CONNECT, owner);
	struct provcap_event event;

	if (!pending)
		return;
	provcap_event_begin_as(&event, PROVCAP_EVENT_SOCKET_CONNECT,
			       &pending->process);
	provcap_event_add_login(&event, pending->login);
	provcap_event_add_object(&event, &pending->socket);
	provcap_event_submit(&event);
	provcap_flow_new_channel(&pending->socket.node);
	provcap_connect_end(owner);
}

/*
 * Finish and submit the socket.fail @event. Each try has a new socket and a new local
 * port, so only the error and the remote end tell whether it is a repeat.
 */
void provcap_record_failure(struct provcap_event *event,
			    const struct provcap_object *object, int error)
{
	const struct provcap_socket *socket = &object->socket;
	unsigned int telling_fields;

	provcap_event_add_error(event, error);
	provcap_event_add_string(event, PROVCAP_FIELD_PROTOCOL,
				 socket->protocol);
	if (socket->remote.address.port)
		provcap_event_add(event, PROVCAP_FIELD_REMOTE, 0,
				  &socket->remote.address,
				  sizeof(socket->remote.address));
	telling_fields = event->count;
	if (socket->local.address.port)
		provcap_event_add(event, PROVCAP_FIELD_LOCAL, 0,
				  &socket->local.address,
				  sizeof(socket->local.address));
	provcap_attempt_submit(event, telling_fields);
}

/* Record the failure of an IP connection, if a process has asked for it, and forget it. */
void provcap_connect_fail(const void *owner, int error)
{
	struct provcap_connect_state *pending =
		provcap_op_state_find(PROVCAP_OP_CONNECT, owner);
	struct provcap_event event;

	if (!pending)
		return;
	provcap_event_begin_as(&event, PROVCAP_EVENT_SOCKET_FAIL,
			       &pending->process);
	provcap_event_add_login(&event, pending->login);
	provcap_record_failure(&event, &pending->socket, error);
	provcap_connect_end(owner);
}

void provcap_connect_end(const void *owner)
{
	provcap_op_state_release(PROVCAP_OP_CONNECT, owner);
}
