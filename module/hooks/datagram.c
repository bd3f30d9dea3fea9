// SPDX-License-Identifier: GPL-2.0
/*
 * Records each datagram of UDP, ICMP and raw sockets, and the receipt of unix
 * datagrams.
 *
 * These sites are low enough in the network stack that the real source and
 * destination are known, and they see each datagram of a sendmmsg() or
 * recvmmsg(). A receive is recorded only for the thread that took the datagram,
 * however many were waiting for it.
 *
 * The identity of an IP channel comes from the packet and not from the socket, so
 * a raw socket is joined to a UDP or ICMP socket at the other end.
 */
#include <linux/icmp.h>
#include <linux/icmpv6.h>
#include <net/ip.h>
#include <net/udp.h>

#include "flow/flow.h"
#include "network.h"

/* The first bytes of a transport header. TCP and UDP-Lite have ports as UDP does. */
union transport {
	struct udphdr udp;
	struct icmphdr icmp;
};

/* What the headers of a packet say. */
struct packet {
	struct provcap_address from, to;
	u8 protocol;
	const union transport *header; /* NULL if the packet does not have it */
	union transport copy;
	const struct sk_buff *
		dns; /* the packet, if its payload is a DNS response to record */
};

static void find_transport(struct packet *packet, const struct sk_buff *skb,
			   int offset)
{
	packet->header = skb_header_pointer(skb, offset, sizeof(packet->copy),
					    &packet->copy);
}

/*
 * With IP_HDRINCL a user has written these headers, and the kernel has checked
 * only that the IP header is within the packet.
 */
static void parse_ipv4(struct packet *packet, const struct sk_buff *skb)
{
	const struct iphdr *ip = ip_hdr(skb);

	provcap_address_set_ipv4(&packet->from, ip->saddr, 0);
	provcap_address_set_ipv4(&packet->to, ip->daddr, 0);
	packet->protocol = ip->protocol;
	packet->header = NULL;
	if (!(ip->frag_off & htons(IP_OFFSET)))
		find_transport(packet, skb,
			       skb_network_offset(skb) + ip->ihl * 4);
}

static void parse_ipv6(struct packet *packet, const struct sk_buff *skb)
{
	const struct ipv6hdr *ip = ipv6_hdr(skb);
	int offset = skb_network_offset(skb) + (int)sizeof(*ip);
	__be16 fragment = 0;

	provcap_address_set_ipv6(&packet->from, &ip->saddr, 0);
	provcap_address_set_ipv6(&packet->to, &ip->daddr, 0);
	packet->protocol = ip->nexthdr;
	packet->header = NULL;
	/* On receipt, an offset is negative if that header has been pulled. */
	offset = ipv6_skip_exthdr(skb, offset, &packet->protocol, &fragment);
	if (offset != -1 && !(fragment & htons(IP6_OFFSET)))
		find_transport(packet, skb, offset);
}

/* The id that tells one ping's requests and replies from another's, or zero. */
static u16 echo_id(const struct packet *packet)
{
	const struct icmphdr *icmp = &packet->header->icmp;

	if (packet->protocol == IPPROTO_ICMP ?
		    icmp->type == ICMP_ECHO || icmp->type == ICMP_ECHOREPLY :
		    packet->protocol == IPPROTO_ICMPV6 &&
			    (icmp->type == ICMPV6_ECHO_REQUEST ||
			     icmp->type == ICMPV6_ECHO_REPLY))
		return ntohs(icmp->un.echo.id);
	return 0;
}

/* Set the ports of @packet if it has any, and return the kind of its channel. */
static u32 classify(struct packet *packet)
{
	u32 kind = packet->protocol << 8 | SOCK_RAW;

	if (!packet->header)
		return kind;
	if (packet->protocol == IPPROTO_UDP)
		kind = SOCK_DGRAM;
	else if (packet->protocol == IPPROTO_TCP)
		kind = SOCK_STREAM;
	else if (packet->protocol != IPPROTO_UDPLITE)
		return (u32)echo_id(packet) << 16 | kind;
	packet->from.port = ntohs(packet->header->udp.source);
	packet->to.port = ntohs(packet->header->udp.dest);
	return kind;
}

static void record_packet(const struct sock *sk, struct packet *packet,
			  enum provcap_direction direction)
{
	u32 kind = classify(packet);
	struct provcap_object object;
	bool in = direction == PROVCAP_IN;

	provcap_object_begin_socket(&object, sk);
	object.socket.local.address = in ? packet->to : packet->from;
	object.socket.remote.address = in ? packet->from : packet->to;
	provcap_object_identify_inet(&object, sock_net(sk), kind, direction);
	if (!in) {
		provcap_flow(&object, PROVCAP_OUT);
		return;
	}
	provcap_flow_dequeued(&object);
	if (unlikely(packet->dns))
		provcap_record_dns_datagram(&object, packet->dns);
}

static void parse(struct packet *packet, const struct sk_buff *skb, bool ipv6)
{
	packet->dns = NULL;
	if (ipv6)
		parse_ipv6(packet, skb);
	else
		parse_ipv4(packet, skb);
}

/* @skb has an IP header, of version 6 if @ipv6. */
static void record_skb(const struct sock *sk, const struct sk_buff *skb,
		       bool ipv6, enum provcap_direction direction)
{
	struct packet packet;

	if (!provcap_is_user_sock(sk))
		return;
	parse(&packet, skb, ipv6);
	record_packet(sk, &packet, direction);
}

static void record_udp_send(const struct sk_buff *skb, bool ipv6)
{
	if (skb->sk && sk_fullsock(skb->sk) && provcap_sock_is_udp(skb->sk))
		record_skb(skb->sk, skb, ipv6, PROVCAP_OUT);
}

PROVCAP_FUNCTION_HOOK(ip_send_skb, (struct net *, net), (struct sk_buff *, skb))
{
	record_udp_send(skb, false);
}

PROVCAP_FUNCTION_HOOK(ip6_send_skb, (struct sk_buff *, skb))
{
	record_udp_send(skb, true);
}

/*
 * Raw and ICMP sockets reach the two functions above only through these two,
 * into which the compiler may have inlined them. The socket is locked, and its
 * write queue holds the packet, which has no IP header yet.
 */
static void record_pending(struct sock *sk, struct packet *packet)
{
	const struct sk_buff *skb = skb_peek(&sk->sk_write_queue);

	if (!skb)
		return;
	find_transport(packet, skb, skb_transport_offset(skb));
	record_packet(sk, packet, PROVCAP_OUT);
}

PROVCAP_FUNCTION_HOOK(ip_push_pending_frames, (struct sock *, sk),
		      (struct flowi4 *, route))
{
	struct packet packet = {};

	if (!provcap_sock_is_portless(sk) || !provcap_is_user_sock(sk))
		return;
	provcap_address_set_ipv4(&packet.from, route->saddr, 0);
	provcap_address_set_ipv4(&packet.to, route->daddr, 0);
	packet.protocol = sk->sk_protocol;
	record_pending(sk, &packet);
}

PROVCAP_FUNCTION_HOOK(ip6_push_pending_frames, (struct sock *, sk))
{
	const struct flowi6 *route = &inet_sk(sk)->cork.fl.u.ip6;
	struct packet packet = {};

	if (!provcap_sock_is_portless(sk) || !provcap_is_user_sock(sk))
		return;
	provcap_address_set_ipv6(&packet.from, &route->saddr, 0);
	provcap_address_set_ipv6(&packet.to, &route->daddr, 0);
	packet.protocol = route->flowi6_proto;
	record_pending(sk, &packet);
}

/*
 * A packet whose IP header the user wrote, as with IP_HDRINCL, calls no function
 * before the output function of its route. The option is not tested, because
 * another thread can change it. So other raw packets are reported twice, and the
 * flow cache skips the repeat.
 *
 * If bottom halves are off, a tunnel or a netfilter queue is passing the packet
 * on, perhaps in another task.
 */
static __always_inline void
record_raw_output(const struct sock *sk, const struct sk_buff *skb, bool ipv6)
{
	if (sk && !in_softirq() && sk_fullsock(sk) &&
	    unlikely(sk->sk_type == SOCK_RAW) && provcap_sock_is_inet(sk))
		record_skb(sk, skb, ipv6, PROVCAP_OUT);
}

PROVCAP_FUNCTION_HOOK(ip_output, (struct net *, net), (struct sock *, sk),
		      (struct sk_buff *, skb))
{
	record_raw_output(sk, skb, false);
}

PROVCAP_FUNCTION_HOOK(ip_mc_output, (struct net *, net), (struct sock *, sk),
		      (struct sk_buff *, skb))
{
	record_raw_output(sk, skb, false);
}

PROVCAP_FUNCTION_HOOK(ip6_output, (struct net *, net), (struct sock *, sk),
		      (struct sk_buff *, skb))
{
	record_raw_output(sk, skb, true);
}

/*
 * An IPv6 socket can receive from an IPv4 peer. A process that @peeks will receive the
 * datagram again.
 */
void provcap_record_udp_receive(struct sock *sk, struct sk_buff *skb,
				bool peeks)
{
	struct packet packet;

	if (!provcap_is_user_sock(sk))
		return;
	parse(&packet, skb, ip_hdr(skb)->version == 6);
	if (udp_hdr(skb)->source == htons(PROVCAP_DNS_PORT) && !peeks)
		packet.dns = skb;
	record_packet(sk, &packet, PROVCAP_IN);
}

/* @sender may be NULL. */
static void record_unix_receive(struct sock *sk, struct sock *sender)
{
	struct provcap_object object;

	provcap_object_of_unix(&object, sk, sender, sk);
	provcap_flow_dequeued(&object);
}

/*
 * A receive ends with this, even if it only peeks. A unix datagram is charged to
 * its sender until it is freed, which keeps that socket and its name in memory.
 * A listener calls this too, for a connection that it accepts.
 */
PROVCAP_FUNCTION_HOOK(skb_free_datagram, (struct sock *, sk),
		      (struct sk_buff *, skb))
{
	if (provcap_sock_is_portless(sk))
		record_skb(sk, skb, sk->sk_family == AF_INET6, PROVCAP_IN);
	else if (provcap_sock_is_unix_datagram(sk) &&
		 sk->sk_state != TCP_LISTEN && provcap_is_user_sock(sk))
		record_unix_receive(sk, skb->sk);
}

/* BPF can redirect to @sk what any other socket has received. */
void provcap_record_redirected(struct sock *sk, const struct sk_buff *skb)
{
	struct provcap_object object;

	if (skb && skb->protocol == htons(ETH_P_IP)) {
		record_skb(sk, skb, false, PROVCAP_IN);
	} else if (skb && skb->protocol == htons(ETH_P_IPV6)) {
		record_skb(sk, skb, true, PROVCAP_IN);
	} else {
		provcap_object_describe_sock(&object, sk);
		provcap_flow_dequeued(&object);
	}
}

#define SENDS PROVCAP_FOR(EVENT(SOCKET_SEND))
#define RECEIVES PROVCAP_FOR(EVENT(SOCKET_RECEIVE))

const struct provcap_site provcap_datagram_sites[] = {
	{ PROVCAP_FUNCTION(ip_send_skb), SENDS },
	{ PROVCAP_FUNCTION(ip6_send_skb), SENDS },
	{ PROVCAP_FUNCTION(ip_push_pending_frames), SENDS },
	{ PROVCAP_FUNCTION(ip6_push_pending_frames), SENDS },
	{ PROVCAP_FUNCTION(ip_output), SENDS },
	{ PROVCAP_FUNCTION(ip_mc_output), SENDS },
	{ PROVCAP_FUNCTION(ip6_output), SENDS },
	{ PROVCAP_FUNCTION(skb_free_datagram), RECEIVES },
	{},
};
