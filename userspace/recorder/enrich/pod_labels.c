// SPDX-License-Identifier: GPL-2.0
/*
 * Tidies the labels of a pod, and gets them from containerd.
 *
 * containerd has them only in its database, so its own client, ctr, is run to ask for them.
 * That is done in a thread, and the watcher finds the answer when it looks again.
 */
#include <glib.h>
#include <stdbool.h>

#include "pod_labels.h"

/* An annotation holds no longer value. */
#define TEXT_MAX 4096
#define REQUESTS_MAX 8
#define ANSWERS_MAX 1024

/* A request outlives the watcher that has made it, so these belong to the process. */
static GMutex lock;
static GHashTable *
	answers; /* by sandbox; NULL while it is asked for, or if that failed */
static unsigned int requests;

/* The labels that runtimes add are left out, and so are those that do not fit. */
char *provcap_pod_labels_text(const json_t *labels)
{
	json_auto_t *own = json_object();
	const char *key;
	json_t *value;
	size_t size;
	char *text;

	if (!json_is_object(labels))
		return NULL;
	json_object_foreach((json_t *)labels, key, value)
	{
		if (!json_is_string(value) ||
		    g_str_has_prefix(key, "io.kubernetes.") ||
		    g_str_has_prefix(key, "io.cri-containerd.") ||
		    g_str_has_prefix(key, "annotation."))
			continue;
		json_object_set(own, key, value);
		if (json_dumpb(own, NULL, 0, JSON_COMPACT) > TEXT_MAX)
			json_object_del(own, key);
	}
	size = json_dumpb(own, NULL, 0, JSON_COMPACT);
	text = g_malloc0(size + 1);
	json_dumpb(own, text, size, JSON_COMPACT);
	return text;
}

/* The last of the @arguments is the sandbox. */
static void *ask(void *arguments)
{
	g_auto(GStrv) argv = arguments;
	g_autofree char *output = NULL;
	json_auto_t *sandbox = NULL;

	if (g_spawn_sync(NULL, argv, NULL,
			 G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
			 NULL, &output, NULL, NULL, NULL))
		sandbox = json_loads(output, 0, NULL);
	g_mutex_lock(&lock);
	g_hash_table_insert(
		answers, g_strdup(argv[g_strv_length(argv) - 1]),
		provcap_pod_labels_text(json_object_get(sandbox, "Labels")));
	requests--;
	g_mutex_unlock(&lock);
	return NULL;
}

/* The caller holds the lock. */
static void start_request(const char *socket, const char *namespace,
			  const char *sandbox)
{
	const char *argv[] = { "ctr",  "--timeout",   "30s",	 "--address",
			       socket, "--namespace", namespace, "containers",
			       "info", sandbox,	      NULL };
	GThread *thread;
	char **copy;

	if (g_hash_table_size(answers) >= ANSWERS_MAX)
		g_hash_table_remove_all(answers);
	g_hash_table_insert(answers, g_strdup(sandbox), NULL);
	copy = g_strdupv((char **)argv);
	thread = g_thread_try_new("provcap-labels", ask, copy, NULL);
	if (!thread) {
		g_strfreev(copy);
		return;
	}
	g_thread_unref(thread);
	requests++;
}

/* Returns NULL until containerd has answered. It is asked once for each sandbox. */
char *provcap_pod_labels_from_containerd(const char *socket,
					 const char *namespace,
					 const char *sandbox)
{
	char *labels;

	g_mutex_lock(&lock);
	if (!answers)
		answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						g_free);
	if (!g_hash_table_contains(answers, sandbox) && requests < REQUESTS_MAX)
		start_request(socket, namespace, sandbox);
	labels = g_strdup(g_hash_table_lookup(answers, sandbox));
	g_mutex_unlock(&lock);
	return labels;
}
