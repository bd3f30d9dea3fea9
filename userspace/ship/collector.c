// SPDX-License-Identifier: GPL-2.0
#include <curl/curl.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "collector.h"
#include "util/secret.h"

#define ANSWER_MAX 512
#define CONNECT_SECONDS 15L
#define SILENCE_SECONDS 60L
#define FIRST_PAUSE 0.25
#define PAUSE_MAX 30.0
#define RETRY_AFTER_MAX 3600
#define GZIP_WINDOW (MAX_WBITS + 16)

struct provcap_collector {
	struct provcap_collector_options options;
	CURL *curl;
	struct curl_slist *headers;
	GString *answer;
	char failure[CURL_ERROR_SIZE];
};

static size_t on_answer(char *bytes, size_t one, size_t size, void *context)
{
	GString *answer = context;

	g_string_append_len(answer, bytes,
			    (gssize)MIN(size, ANSWER_MAX - answer->len));
	return size;
}

static bool is_web_address(const char *url)
{
	CURLU *parts = curl_url();
	char *scheme = NULL;
	bool is = !curl_url_set(parts, CURLUPART_URL, url, 0) &&
		  !curl_url_get(parts, CURLUPART_SCHEME, &scheme, 0) &&
		  (!strcmp(scheme, "http") || !strcmp(scheme, "https"));

	curl_free(scheme);
	curl_url_cleanup(parts);
	return is;
}

/* Read for each request, so that a token can be replaced while this runs. */
static bool set_token(struct provcap_collector *collector, GError **error)
{
	g_autofree char *token = NULL;

	if (!collector->options.token_path)
		return true;
	token = provcap_secret_read(collector->options.token_path, error);
	curl_easy_setopt(collector->curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
	curl_easy_setopt(collector->curl, CURLOPT_XOAUTH2_BEARER, token);
	return token;
}

static void configure(struct provcap_collector *collector)
{
	const struct provcap_collector_options *options = &collector->options;
	CURL *curl = collector->curl;

	collector->headers =
		curl_slist_append(NULL, "Content-Type: application/x-ndjson");
	curl_slist_append(collector->headers, "Expect:");
	if (options->compress)
		curl_slist_append(collector->headers, "Content-Encoding: gzip");
	curl_easy_setopt(curl, CURLOPT_URL, options->url);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, collector->headers);
	curl_easy_setopt(curl, CURLOPT_USERAGENT,
			 "provcap-ship/" PROVCAP_VERSION);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_answer);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, collector->answer);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, collector->failure);
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, SILENCE_SECONDS);
	curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER,
			 options->insecure ? 0L : 1L);
	curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST,
			 options->insecure ? 0L : 2L);
	if (options->ca_path) {
		curl_easy_setopt(curl, CURLOPT_CAINFO, options->ca_path);
		curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
	}
}

static bool check_options(const struct provcap_collector_options *options,
			  GError **error)
{
	if (!is_web_address(options->url))
		return provcap_fail_usage(
			error,
			"the URL is not valid: write https://HOST[:PORT]/PATH, with %%20 for a space");
	return !options->ca_path || access(options->ca_path, R_OK) == 0 ||
	       provcap_fail(error, "cannot read %s: %m", options->ca_path);
}

struct provcap_collector *
provcap_collector_new(const struct provcap_collector_options *options,
		      GError **error)
{
	struct provcap_collector *collector;

	if (!check_options(options, error))
		return NULL;
	collector = g_new0(struct provcap_collector, 1);
	collector->options = *options;
	collector->answer = g_string_new(NULL);
	collector->curl = curl_easy_init();
	if (!collector->curl)
		g_error("out of memory");
	configure(collector);
	if (set_token(collector, error))
		return collector;
	provcap_collector_free(collector);
	return NULL;
}

void provcap_collector_free(struct provcap_collector *collector)
{
	if (!collector)
		return;
	curl_easy_cleanup(collector->curl);
	curl_slist_free_all(collector->headers);
	g_string_free(collector->answer, TRUE);
	g_free(collector);
}

static char *gzip(const char *bytes, size_t *size)
{
	z_stream stream = { .next_in = (const Bytef *)bytes,
			    .avail_in = *size };
	char *packed;

	if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW,
			 MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		g_error("out of memory");
	stream.avail_out = deflateBound(&stream, *size);
	packed = g_malloc(stream.avail_out);
	stream.next_out = (Bytef *)packed;
	deflate(&stream, Z_FINISH);
	*size = stream.total_out;
	deflateEnd(&stream);
	return packed;
}

static bool may_pass(CURLcode result, long status)
{
	if (result != CURLE_OK)
		return result != CURLE_PEER_FAILED_VERIFICATION &&
		       result != CURLE_SSL_CACERT_BADFILE;
	return status == 408 || status == 425 || status == 429 ||
	       (status >= 500 && status != 501 && status != 505);
}

/* The URL is never quoted, since it may hold a password. */
static char *describe(struct provcap_collector *collector, CURLcode result,
		      long status)
{
	if (result != CURLE_OK)
		return g_strdup_printf(
			"cannot reach the collector: %s%s",
			*collector->failure ? collector->failure :
					      curl_easy_strerror(result),
			result == CURLE_PEER_FAILED_VERIFICATION ?
				" (--ca FILE names a private CA)" :
				"");
	return g_strdup_printf("the collector answered %ld: %s", status,
			       g_strstrip(collector->answer->str));
}

/* A fleet that failed at once does not come back at once. */
static double choose_pause(struct provcap_collector *collector, double backoff)
{
	curl_off_t asked = 0;

	curl_easy_getinfo(collector->curl, CURLINFO_RETRY_AFTER, &asked);
	return MAX(backoff * g_random_double_range(0.5, 1),
		   (double)MIN(asked, RETRY_AFTER_MAX));
}

/* Tries again for as long as the failure is one that may pass. */
enum provcap_delivery
provcap_collector_post(struct provcap_collector *collector, const char *lines,
		       size_t size, GError **error)
{
	const struct provcap_collector_options *options = &collector->options;
	g_autofree char *packed = options->compress ? gzip(lines, &size) : NULL;
	g_autoptr(GTimer) failing = g_timer_new();
	double backoff = FIRST_PAUSE;

	curl_easy_setopt(collector->curl, CURLOPT_POSTFIELDS, packed ?: lines);
	curl_easy_setopt(collector->curl, CURLOPT_POSTFIELDSIZE_LARGE,
			 (curl_off_t)size);
	while (set_token(collector, error)) {
		g_autofree char *message = NULL;
		CURLcode result;
		long status = 0;
		double pause;

		g_string_truncate(collector->answer, 0);
		result = curl_easy_perform(collector->curl);
		curl_easy_getinfo(collector->curl, CURLINFO_RESPONSE_CODE,
				  &status);
		if (result == CURLE_OK && status / 100 == 2)
			return PROVCAP_DELIVERED;
		/* A server may refuse a body and hang up before it is all sent. */
		if (status >= 300)
			result = CURLE_OK;
		message = describe(collector, result, status);
		if (!may_pass(result, status) ||
		    (options->patience && g_timer_elapsed(failing, NULL) >=
						  (double)options->patience)) {
			(void)provcap_fail(error, "%s", message);
			return status == 413 ? PROVCAP_TOO_LARGE :
					       PROVCAP_UNDELIVERABLE;
		}
		pause = choose_pause(collector, backoff);
		backoff = MIN(2 * backoff, PAUSE_MAX);
		options->warn("%s; trying again in %.1f s", message, pause);
		g_usleep((gulong)(pause * G_USEC_PER_SEC));
	}
	return PROVCAP_UNDELIVERABLE;
}
