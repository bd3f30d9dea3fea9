// SPDX-License-Identifier: GPL-2.0
/*
 * Follows each request through a server, by the threads and connections that it uses.
 *
 * A request begins with an accept, or with input from a client whose last request has led to
 * some output. A connection that the server opens belongs to the request that last sent on it.
 * A thread works for the request whose connection it has last used. This covers event loops,
 * proxies, pools of workers and kept-alive connections alike.
 *
 * A burst belongs to the request of the record that began it. But if its channel is used for
 * several clients, and the thread has turned to another request meanwhile, nothing tells whose
 * its messages are. Wherever a burst leaves such a doubt, an act gets no request.
 */
#include "requests.h"

/* A thread that rests for longer after an answer is taken to wake for something else. */
#define REST NSEC_PER_SEC
/* A request with no output by then is taken for a connection that only waits. */
#define OPEN_MAX (5 * NSEC_PER_SEC)
/* Threads say nothing if more than one answer in this many comes from another thread. */
#define HANDOFF_SHARE 5

struct request {
	const struct channel *client;
	u64 unit;
	u64 time;
	u32 thread; /* the last to receive for it */
	guint work; /* how many acts it has besides those on the client's connection */
	bool accepted, has_output, answered;
	const struct provcap_act *giver;
};

struct channel {
	bool from_client, accepted;
	/* A server gets a terminal from the client that it accepted last, as tmux does. */
	const struct provcap_act *giver;
	struct request *request; /* or NULL */
	bool is_shared; /* it has carried the requests of more than one client */
	/* The bursts that have begun since its last recorded input and output, or NULL. */
	struct provcap_act *burst_in, *burst_out;
};

struct thread {
	struct request *request; /* or NULL */
	u64 time; /* of its last act */
	GSList *recent; /* its acts since it last used a client's connection, all for @request */
	GSList *bursts; /* on channels other than a client's, since it turned to @request */
	u64 hears_until; /* the end of its latest burst of input from a client */
	const struct channel *
		hears; /* that client, or NULL if there have been several at once */
};

struct server {
	GPtrArray *requests;
	GHashTable *threads; /* by id */
	GHashTable *channels; /* by node or, for a unix socket, by its inode */
	GHashTable *inodes; /* by node: that of the server's own unix socket */
	GQueue open; /* the requests that await their answer, the oldest first */
	const struct provcap_act *last_accept;
	guint answers, handoffs;
};

static void *find_or_add(GHashTable *table, void *key, size_t size)
{
	if (!g_hash_table_contains(table, key))
		g_hash_table_insert(table, key, g_malloc0(size));
	return g_hash_table_lookup(table, key);
}

/*
 * A unix connection has a node for each direction, and the server's own socket joins the two.
 * A read that the writer has recorded does not name that. An odd key is no address of a node.
 */
static struct channel *channel_of(struct server *server,
				  const struct provcap_act *act)
{
	void *key = act->other;

	if (act->edge.actor.socket && !(act->other->traits & PROVCAP_OVER_IP) &&
	    (act->inward || act->other->key.identity.generation == AF_UNIX))
		g_hash_table_insert(
			server->inodes, key,
			GSIZE_TO_POINTER((gsize)act->edge.actor.socket << 1 |
					 1));
	return find_or_add(server->channels,
			   g_hash_table_lookup(server->inodes, key) ?: key,
			   sizeof(struct channel));
}

static struct request *begin_request(struct server *server,
				     const struct channel *channel,
				     const struct provcap_act *act)
{
	struct request *request = g_new(struct request, 1);

	*request = (struct request){ .client = channel,
				     .unit = act->edge.begin,
				     .time = act->edge.time,
				     .accepted = channel->accepted,
				     .giver = channel->giver };
	g_ptr_array_add(server->requests, request);
	g_queue_push_tail(&server->open, request);
	return request;
}

/* The thread uses a client's connection at @moment, another than before. */
static void turn_away(struct thread *thread, u64 moment)
{
	for (const GSList *link = thread->bursts; link; link = link->next) {
		struct provcap_act *burst = link->data;

		burst->outlasts_request = burst->edge.end > moment;
	}
	g_clear_slist(&thread->bursts, NULL);
}

static void follow_burst(struct server *server, struct thread *thread,
			 struct provcap_act *burst)
{
	struct channel *channel = channel_of(server, burst);
	struct provcap_act *reverse = burst->inward ? channel->burst_out :
						      channel->burst_in;

	burst->channel = channel->from_client ? channel : NULL;
	if (reverse)
		reverse->is_dialogue = burst->is_dialogue = true;
	*(burst->inward ? &channel->burst_in : &channel->burst_out) = burst;
	if (!channel->from_client) {
		burst->outlasts_request =
			thread->hears_until > burst->edge.begin &&
			(!thread->request ||
			 thread->hears != thread->request->client);
		if (!burst->outlasts_request)
			thread->bursts = g_slist_prepend(thread->bursts, burst);
	} else if (burst->inward) {
		thread->hears = thread->hears_until <= burst->edge.begin ||
						thread->hears == channel ?
					channel :
					NULL;
		thread->hears_until = MAX(thread->hears_until, burst->edge.end);
	}
}

static bool is_in_doubt(const struct channel *channel,
			const struct provcap_act *burst)
{
	return burst && burst->outlasts_request && channel->is_shared;
}

/* A pipe that is read without having been written is the output of a request's own child. */
static struct request *follow_input(struct server *server,
				    struct thread *thread,
				    const struct provcap_act *act)
{
	struct channel *channel = channel_of(server, act);

	if (act->edge.type == PROVCAP_EVENT_SOCKET_ACCEPT) {
		*channel = (struct channel){ .from_client = true,
					     .accepted = true };
		server->last_accept = act;
	} else if (is_in_doubt(channel, channel->burst_out)) {
		return NULL;
	} else if (!channel->request && act->other->kind == PROVCAP_NODE_PIPE) {
		channel->request = thread->request;
	} else if (!channel->request) {
		channel->from_client = true;
		channel->giver = provcap_is_keyboard(act->other) ?
					 server->last_accept :
					 NULL;
	}
	channel->burst_in = NULL;
	if (channel->from_client &&
	    (!channel->request || channel->request->has_output ||
	     channel->burst_out))
		channel->request = begin_request(server, channel, act);
	if (channel->request)
		channel->request->thread = act->edge.actor.thread;
	return channel->request;
}

/*
 * An event loop may read several requests before it works on any. So if a thread answers a
 * request that has had no work yet, its latest work was for that one.
 */
static void claim_recent_work(struct thread *thread, struct request *request)
{
	if (request->work || request->answered)
		return;
	for (const GSList *link = thread->recent; link; link = link->next) {
		struct provcap_act *act = link->data;

		if (act->edge.begin < request->unit)
			continue;
		act->unit = request->unit;
		request->work++;
		thread->request->work--;
	}
}

/* The client that is answered may have sent a request with no record, and the work may be for that. */
static void doubt_recent_work(const struct thread *thread)
{
	for (const GSList *link = thread->recent; link; link = link->next)
		((struct provcap_act *)link->data)->unit = PROVCAP_NO_UNIT;
}

static struct request *follow_output(struct server *server,
				     struct thread *thread,
				     const struct provcap_act *act)
{
	struct channel *channel = channel_of(server, act);
	struct request *request = channel->request;

	channel->burst_out = NULL;
	if (!channel->from_client || !request) {
		channel->is_shared |= request && thread->request &&
				      request->client !=
					      thread->request->client;
		return channel->request = thread->request;
	}
	if (channel->burst_in && request != thread->request)
		doubt_recent_work(thread);
	else
		claim_recent_work(thread, request);
	if (!act->begins_burst)
		channel->burst_in = NULL;
	if (!request->answered) {
		server->answers++;
		server->handoffs += request->thread != act->edge.actor.thread;
		request->answered = true;
		g_queue_remove(&server->open, request);
	}
	return request;
}

static bool is_over(const struct thread *thread, u64 now)
{
	return thread->request &&
	       (thread->request->answered || !thread->request->accepted) &&
	       now > thread->time + REST;
}

/* Returns the request of @act, or NULL. *@certain says whether a client's connection shows it. */
static struct request *follow(struct server *server,
			      const struct provcap_timeline *timeline,
			      struct provcap_act *act, bool *certain)
{
	struct thread *thread = find_or_add(
		server->threads, GUINT_TO_POINTER(act->edge.actor.thread),
		sizeof(*thread));
	bool is_channel =
		provcap_is_stream(act->other) &&
		!g_hash_table_contains(timeline->own_pipes, act->other);
	const struct request *before = thread->request;

	if (provcap_is_burst(&act->edge)) {
		follow_burst(server, thread, act);
		return NULL;
	}
	if (is_over(thread, act->edge.time)) {
		thread->request = NULL;
		g_clear_slist(&thread->recent, NULL);
	}
	thread->time = act->edge.time;
	if (is_channel)
		thread->request = (act->inward ? follow_input : follow_output)(
			server, thread, act);
	if (thread->request && !act->inward)
		thread->request->has_output = true;
	*certain = is_channel && channel_of(server, act)->from_client;
	act->channel = *certain ? channel_of(server, act) : NULL;
	if (*certain && thread->request &&
	    (!before || before->client != thread->request->client))
		turn_away(thread, act->edge.begin);
	if (*certain || thread->request != before)
		g_clear_slist(&thread->recent, NULL);
	if (!*certain && thread->request) {
		thread->recent = g_slist_prepend(thread->recent, act);
		thread->request->work++;
	}
	return thread->request;
}

static void free_thread(void *thread)
{
	g_slist_free(((struct thread *)thread)->recent);
	g_slist_free(((struct thread *)thread)->bursts);
	g_free(thread);
}

/* The unit of the only request that is open at @time, if there is exactly one. */
static u64 only_open_unit(struct server *server, u64 time)
{
	const struct request *oldest;

	while ((oldest = g_queue_peek_head(&server->open)) &&
	       time > oldest->time + OPEN_MAX)
		g_queue_pop_head(&server->open);
	return oldest && server->open.length == 1 ? oldest->unit :
						    PROVCAP_NO_UNIT;
}

/*
 * Where work is handed from thread to thread, as in Go and Java, a thread's last connection
 * would often be the wrong one. An act then has a request only if no other was open.
 */
void provcap_requests_divide(struct provcap_timeline *timeline)
{
	g_autoptr(GPtrArray) requests = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) threads =
		g_hash_table_new_full(NULL, NULL, NULL, free_thread);
	g_autoptr(GHashTable) channels =
		g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) inodes = g_hash_table_new(NULL, NULL);
	g_autofree u64 *cautious = g_new(u64, timeline->acts->len);
	struct server server = { requests,     threads, channels, inodes,
				 G_QUEUE_INIT, NULL,	0,	  0 };

	for (guint i = 0; i < timeline->acts->len; i++) {
		struct provcap_act *act = provcap_act_at(timeline, i);
		bool certain = false;
		const struct request *request =
			act->edge.lasting && !provcap_is_burst(&act->edge) ?
				NULL :
				follow(&server, timeline, act, &certain);
		bool starting = !requests->len && !timeline->first;

		act->unit = request  ? request->unit :
			    starting ? PROVCAP_FIRST_UNIT :
				       PROVCAP_NO_UNIT;
		act->last_input = request ? request->giver : NULL;
		cautious[i] = only_open_unit(&server, act->edge.time);
		if (certain || starting || act->edge.lasting)
			cautious[i] = act->unit;
	}
	for (guint i = 0; server.handoffs * HANDOFF_SHARE > server.answers &&
			  i < timeline->acts->len;
	     i++)
		provcap_act_at(timeline, i)->unit = cautious[i];
	for (guint i = 1; i < timeline->acts->len; i++) {
		struct provcap_act *act = provcap_act_at(timeline, i);

		if (act[-1].begins_burst &&
		    !is_in_doubt(channel_of(&server, act), act))
			act->unit = act[-1].unit;
	}
	g_queue_clear(&server.open);
}
