// SPDX-License-Identifier: GPL-2.0
/*
 * Sockets as objects. The node is not the socket but the channel that it uses,
 * so both ends of a local connection arrive at the same identity by themselves.
 */
#include <net/inet_sock.h>
#include <net/ipv6.h>
#include <net/tcp_states.h>

#include "object.h"

static void set_ipv4(struct provcap_address *address, __be32 host, __be16 port)
{
	*address = (struct provcap_address){ AF_INET, ntohs(port) };
	memcpy(address->bytes, &host, sizeof(host));
}

static void set_ipv6(struct provcap_address *address,
		     const struct in6_addr *host, __be16 port)
{
	if (ipv6_addr_v4mapped(host)) {
		set_ipv4(address, host->s6_addr32[3], port);
		return;
	}
	address->family = AF_INET6;
	address->port = ntohs(port);
	memcpy(address->bytes, host, sizeof(*host));
}

static u64 host_number(const struct provcap_address *address)
{
	u64 words[2];

	memcpy(words, address->bytes, sizeof(words));
	if (address->family == AF_INET)
		return words[0];
	return provcap_object_disguise(words, sizeof(words));
}

static bool is_loopback(const struct provcap_address *address)
{
	if (address->family == AF_INET)
		return address->bytes[0] == IN_LOOPBACKNET;
	return !memcmp(address->bytes, &in6addr_loopback,
		       sizeof(address->bytes));
}

/*
 * A channel between two addresses is the pair of them, the lower first. Every
 * network namespace has its own loopback; other addresses may join two of them.
 */
static void identify_inet(struct provcap_object *object, const struct sock *sk,
			  enum provcap_direction direction)
{
	const struct provcap_socket *socket = &object->socket;
	u64 host = host_number(&socket->local);
	u64 other_host = host_number(&socket->remote);
	u64 port = socket->local.port, other_port = socket->remote.port;
	bool loopback = host == other_host || is_loopback(&socket->local) ||
			is_loopback(&socket->remote);
	bool higher = host > other_host ||
		      (host == other_host && port > other_port);
	bool lower = !higher && (host != other_host || port != other_port);

	object->lane = direction == PROVCAP_IN ? higher : lower;
	if (higher) {
		swap(host, other_host);
		swap(port, other_port);
	}
	object->node = (struct provcap_node){
		.kind = PROVCAP_NODE_SOCKET,
		.device = loopback ? sock_net(sk)->ns.inum : 0,
		.volume = host,
		.number = other_host,
		.generation = (u64)sk->sk_type << 32 | port << 16 | other_port,
	};
	object->remote = !loopback;
}

static bool identify_tcp(struct provcap_object *object, const struct sock *sk,
			 enum provcap_direction direction)
{
	const struct inet_sock *inet = inet_sk(sk);
	struct provcap_socket *socket = &object->socket;

	if (!inet->inet_dport)
		return false;

	if (sk->sk_family == AF_INET6) {
		set_ipv6(&socket->local, &sk->sk_v6_rcv_saddr,
			 inet->inet_sport);
		set_ipv6(&socket->remote, &sk->sk_v6_daddr, inet->inet_dport);
	} else {
		set_ipv4(&socket->local, inet->inet_saddr, inet->inet_sport);
		set_ipv4(&socket->remote, inet->inet_daddr, inet->inet_dport);
	}
	socket->protocol = "tcp";
	identify_inet(object, sk, direction);
	/* A send may come before the connection that it waits for. */
	object->fresh = READ_ONCE(sk->sk_state) == TCP_SYN_SENT;
	return true;
}

/* The caller holds the socket open, or holds the lock of @sk. */
bool provcap_object_of_sock(struct provcap_object *object, struct sock *sk,
			    enum provcap_direction direction)
{
	struct socket *socket = sk->sk_socket;

	object->file = NULL;
	object->mapped = false;
	object->socket.inode = socket ? SOCK_INODE(socket)->i_ino : 0;

	if (sk->sk_family != AF_INET && sk->sk_family != AF_INET6)
		return false;
	return sk->sk_type == SOCK_STREAM &&
	       identify_tcp(object, sk, direction);
}

void provcap_event_add_socket(struct provcap_event *event,
			      const struct provcap_object *object)
{
	const struct provcap_socket *socket = &object->socket;

	provcap_event_add_node(event, PROVCAP_FIELD_SOCKET, &object->node);
	provcap_event_add_string(event, PROVCAP_FIELD_PROTOCOL,
				 socket->protocol);
	provcap_event_add(event, PROVCAP_FIELD_LOCAL, 0, &socket->local,
			  sizeof(socket->local));
	provcap_event_add(event, PROVCAP_FIELD_REMOTE, 0, &socket->remote,
			  sizeof(socket->remote));
	if (socket->inode)
		provcap_event_add_number(event, PROVCAP_FIELD_SOCKET_INODE,
					 socket->inode);
}
