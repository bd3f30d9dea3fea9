// SPDX-License-Identifier: GPL-2.0
/*
 * Records the DNS responses that processes receive from port 53, over UDP and TCP.
 *
 * The module copies each message from the kernel's own buffers, and reads only the bit
 * that marks it as a response. Readers parse the rest.
 */
#include <net/tcp.h>
#include <trace/events/tcp.h>

#include "network.h"
#include "state/op_state.h"

#define HEADER_SIZE 12
#define RESPONSE_BYTE 2
#define RESPONSE_BIT 0x80
/* This bounds the work for one packet, which could hold thousands of tiny messages. */
#define MESSAGES_MAX 64
/* A process can peek no further ahead than its receive buffer reaches. */
#define PEEK_MAX SZ_16M

/* @bytes has the start of a message that is @size bytes long. */
static void submit_message(struct provcap_event *event,
			   const struct provcap_object *object, const u8 *bytes,
			   u32 size)
{
	if (size < HEADER_SIZE || !(bytes[RESPONSE_BYTE] & RESPONSE_BIT))
		return;
	provcap_event_add_object(event, object);
	provcap_event_add(
		event, PROVCAP_FIELD_DNS_MESSAGE,
		size > PROVCAP_DNS_MESSAGE_MAX ? PROVCAP_VALUE_TRUNCATED : 0,
		bytes, min_t(u32, size, PROVCAP_DNS_MESSAGE_MAX));
	provcap_event_submit(event);
}

/* @skb is a UDP datagram whose header has been pulled. */
void provcap_record_dns_datagram(const struct provcap_object *object,
				 const struct sk_buff *skb)
{
	u32 size = min_t(u32, skb->len, PROVCAP_DNS_MESSAGE_MAX);
	struct provcap_event event;
	u8 *bytes;

	provcap_event_begin(&event, PROVCAP_EVENT_DNS_ANSWER);
	if (!provcap_event_wanted(&event, NULL))
		return;
	bytes = provcap_event_scratch(&event, size);
	if (bytes && !skb_copy_bits(skb, 0, bytes, size))
		submit_message(&event, object, bytes, skb->len);
}

/* How many bytes the current message has on the stream, as far as that is known yet. */
static u32 framed_size(const struct provcap_dns_state *stream)
{
	u32 size = sizeof(stream->message.length);

	return stream->received < size ? size :
					 size + ntohs(stream->message.length);
}

/* Add at most @size bytes of @skb to the current message, and return how many. */
static u32 take_bytes(struct provcap_dns_state *stream,
		      const struct sk_buff *skb, u32 offset, u32 size)
{
	u32 room = sizeof(stream->message);

	size = min(size, framed_size(stream) - stream->received);
	if (stream->received < room)
		skb_copy_bits(skb, offset,
			      (u8 *)&stream->message + stream->received,
			      min(size, room - stream->received));
	stream->received += size;
	return size;
}

static void finish_message(struct sock *sk, struct provcap_dns_state *stream)
{
	struct provcap_object object;
	struct provcap_event event;

	provcap_object_describe_sock(&object, sk);
	provcap_event_begin(&event, PROVCAP_EVENT_DNS_ANSWER);
	submit_message(&event, &object, stream->message.bytes,
		       ntohs(stream->message.length));
	stream->received = 0;
}

/*
 * A socket has state only while a message is partly read. Bytes that were seen in an
 * earlier peek are skipped. After any other jump, we assume that a message begins.
 */
static noinline void follow_stream(struct sock *sk, const struct sk_buff *skb,
				   u32 offset, u32 size)
{
	struct provcap_dns_state *stream =
		provcap_op_state_find(PROVCAP_OP_DNS, sk);
	u32 seq = TCP_SKB_CB(skb)->seq + offset, end = offset + size;
	int messages = 0;

	if (stream && stream->next_seq - seq <= PEEK_MAX) {
		offset += stream->next_seq - seq;
		if (offset >= end)
			return;
	} else {
		stream = provcap_op_state_claim(PROVCAP_OP_DNS, sk);
		if (!stream) {
			provcap_event_lose(PROVCAP_EVENT_DNS_ANSWER);
			return;
		}
		stream->received = 0;
	}
	stream->next_seq = seq + size;
	while (offset < end && messages < MESSAGES_MAX) {
		offset += take_bytes(stream, skb, offset, end - offset);
		if (stream->received == framed_size(stream)) {
			finish_message(sk, stream);
			messages++;
		}
	}
	if (offset < end)
		provcap_event_lose(PROVCAP_EVENT_DNS_ANSWER);
	if (!stream->received)
		provcap_op_state_release(PROVCAP_OP_DNS, sk);
}

/*
 * TCP copies received data to a process with this, while the socket is locked. A packet
 * on the socket's error queue has another destructor.
 */
PROVCAP_FUNCTION_HOOK(skb_copy_datagram_iter, (const struct sk_buff *, skb),
		      (int, offset), (struct iov_iter *, to), (int, size))
{
	struct sock *sk = skb->sk;

	if (skb->destructor == sock_rfree && sk &&
	    unlikely(sk->sk_dport == htons(PROVCAP_DNS_PORT)) &&
	    provcap_sock_is_tcp(sk) && sk->sk_protocol == IPPROTO_TCP &&
	    provcap_is_user_sock(sk) && size > 0)
		follow_stream(sk, skb, offset, size);
}

PROVCAP_TRACEPOINT_HOOK(tcp_destroy_sock, (struct sock *, sk))
{
	provcap_op_state_release(PROVCAP_OP_DNS, sk);
}

const struct provcap_site provcap_dns_sites[] = {
	{ PROVCAP_TRACEPOINT(tcp_destroy_sock), .any_cgroup = true },
	{ PROVCAP_FUNCTION(skb_copy_datagram_iter),
	  PROVCAP_FOR(EVENT(DNS_ANSWER)) },
	{},
};
