/* SPDX-License-Identifier: GPL-2.0 */
/* Declares what the hooks of the network protocols share. */
#ifndef PROVCAP_NETWORK_H
#define PROVCAP_NETWORK_H

#include "hooks.h"
#include "object/socket.h"

/*
 * Whether a process is using a socket of its own. The kernel has sockets too,
 * for network filesystems and tunnels, and uses them in whichever task needs the
 * service. Some of those have a file.
 */
static inline bool provcap_is_user_socket(const struct socket *socket)
{
	return provcap_in_user_task() && socket && socket->file && socket->sk &&
	       !socket->sk->sk_kern_sock;
}

/*
 * The same for the socket that @sk works for. The first subflow of an MPTCP
 * connection is a kernel socket, but it is grafted onto the user's.
 */
static inline bool provcap_is_user_sock(const struct sock *sk)
{
	return provcap_is_user_socket(sk->sk_socket);
}

void provcap_record_socket(u16 type, const struct provcap_object *object);
void provcap_record_socket_call(u16 type, struct socket *socket);

/*
 * Defines the two hooks of a return site that binds a socket or makes it listen,
 * and is recorded as the event @type. The parameters after the socket follow.
 * The caller of the site holds the socket open until it returns.
 */
/* clang-format off */
#define PROVCAP_SOCKET_CALL_HOOKS(site, type, ...)                             \
	PROVCAP_ENTRY_HOOK(site, (struct socket **, saved),                    \
			   (struct socket *, socket), __VA_ARGS__)             \
	{                                                                      \
		*saved = socket;                                               \
		return provcap_is_user_socket(socket);                         \
	}                                                                      \
	PROVCAP_RETURN_HOOK(site, (struct socket **, saved), (int, result))    \
	{                                                                      \
		if (result >= 0)                                               \
			provcap_record_socket_call(type, *saved);              \
	}

#define PROVCAP_BIND_HOOKS(site)                                               \
	PROVCAP_SOCKET_CALL_HOOKS(site, PROVCAP_EVENT_SOCKET_BIND,             \
				  (compat_sockaddr_t *, address), (int, length))
#define PROVCAP_LISTEN_HOOKS(site)                                             \
	PROVCAP_SOCKET_CALL_HOOKS(site, PROVCAP_EVENT_SOCKET_LISTEN,           \
				  (int, backlog))
/* clang-format on */

/*
 * A connection is established long after it is asked for, and outside the task
 * that asked. These carry the process from the one to the other. @owner is the
 * kernel's object for the connection, and the caller holds its socket's lock.
 */
struct provcap_object *provcap_connect_begin(const void *owner);
struct provcap_object *provcap_connect_pending(const void *owner);
void provcap_connect_succeed(const void *owner);
void provcap_connect_fail(const void *owner, int error);
void provcap_connect_end(const void *owner);

void provcap_record_failure(struct provcap_event *event,
			    const struct provcap_object *object, int error);
u64 provcap_accepted_handshake(const struct sock *sk,
			       const struct provcap_object *connection);

/* @address is the kernel's copy, and the caller holds the socket open. */
struct provcap_connect_call {
	const struct sock *sk;
	const struct sockaddr_storage *address;
	int length;
	u32 write_seq; /* of a TCP socket, on entry */
};

/* The hooks for these four are in compat/alternative_sites.c. */
bool provcap_connect_call_enter(struct provcap_connect_call *call,
				struct socket *socket, const void *address,
				int length);
void provcap_connect_call_leave(const struct provcap_connect_call *call,
				int result);
void provcap_record_udp_receive(struct sock *sk, struct sk_buff *skb,
				bool peeks);
void provcap_record_redirected(struct sock *sk, const struct sk_buff *skb);

#define PROVCAP_DNS_PORT 53

void provcap_record_dns_datagram(const struct provcap_object *object,
				 const struct sk_buff *skb);

bool provcap_object_of_accepted_sctp(struct provcap_object *object,
				     struct sock *sk);

#endif
