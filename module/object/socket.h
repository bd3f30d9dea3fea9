/* SPDX-License-Identifier: GPL-2.0 */
/* Declares how sockets are described as objects, and added to events. */
#ifndef PROVCAP_SOCKET_H
#define PROVCAP_SOCKET_H

#include <net/ipv6.h>
#include <net/sock.h>

#include "object.h"

static inline bool provcap_sock_is_inet(const struct sock *sk)
{
	return sk->sk_family == AF_INET || sk->sk_family == AF_INET6;
}

/* MPTCP counts as TCP, since either can be the other's peer. */
static inline bool provcap_sock_is_tcp(const struct sock *sk)
{
	return provcap_sock_is_inet(sk) && sk->sk_type == SOCK_STREAM &&
	       (sk->sk_protocol == IPPROTO_TCP ||
		sk->sk_protocol == IPPROTO_MPTCP);
}

/* An accepted TCP socket inherits the backlog of its listener, which is seldom zero. */
static inline bool provcap_tcp_was_accepted(const struct sock *sk)
{
	return READ_ONCE(sk->sk_max_ack_backlog);
}

static inline bool provcap_sock_is_udp(const struct sock *sk)
{
	return provcap_sock_is_inet(sk) && sk->sk_type == SOCK_DGRAM &&
	       (sk->sk_protocol == IPPROTO_UDP ||
		sk->sk_protocol == IPPROTO_UDPLITE);
}

/* A raw IP socket, or an ICMP datagram socket such as ping uses. */
static inline bool provcap_sock_is_portless(const struct sock *sk)
{
	return provcap_sock_is_inet(sk) &&
	       (sk->sk_type == SOCK_RAW || sk->sk_protocol == IPPROTO_ICMP ||
		sk->sk_protocol == IPPROTO_ICMPV6);
}

static inline bool provcap_sock_is_sctp(const struct sock *sk)
{
	return provcap_sock_is_inet(sk) && sk->sk_type != SOCK_RAW &&
	       sk->sk_protocol == IPPROTO_SCTP;
}

/* This includes SOCK_SEQPACKET, which the kernel receives with the same code. */
static inline bool provcap_sock_is_unix_datagram(const struct sock *sk)
{
	return sk->sk_family == AF_UNIX && sk->sk_type != SOCK_STREAM;
}

static inline void provcap_address_set_ipv4(struct provcap_address *address,
					    __be32 host, __be16 port)
{
	*address = (struct provcap_address){ AF_INET, ntohs(port) };
	memcpy(address->bytes, &host, sizeof(host));
}

static inline void provcap_address_set_ipv6(struct provcap_address *address,
					    const struct in6_addr *host,
					    __be16 port)
{
	if (ipv6_addr_v4mapped(host)) {
		provcap_address_set_ipv4(address, host->s6_addr32[3], port);
		return;
	}
	address->family = AF_INET6;
	address->port = ntohs(port);
	memcpy(address->bytes, host, sizeof(*host));
}

bool provcap_socket_is_loopback(const struct provcap_socket *socket);

void provcap_object_begin_socket(struct provcap_object *object,
				 const struct sock *sk);
void provcap_object_identify_inet(struct provcap_object *object,
				  const struct net *net, u32 kind,
				  enum provcap_direction direction);

bool provcap_object_of_sock(struct provcap_object *object, struct sock *sk,
			    enum provcap_direction direction);
void provcap_object_of_unix(struct provcap_object *object, struct sock *sk,
			    struct sock *peer, const struct sock *receiver);
bool provcap_object_describe_sock(struct provcap_object *object,
				  struct sock *sk);

void provcap_event_add_socket(struct provcap_event *event,
			      const struct provcap_object *object);

#endif
