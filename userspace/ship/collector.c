// SPDX-License-Identifier: GPL-2.0
/* Posts records to a collector over HTTP, and retries with exponential backoff. */
#include <curl/curl.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "collector.h"
#include "headers.h"
#include "util/secret.h"

#define RESPONSE_SHOWN 512
#define RESPONSE_MAX (16 << 20)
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
	GString *response;
	size_t response_max;
	char failure[CURL_ERROR_SIZE];
};

static size_t on_response(char *bytes, size_t one, size_t size, void *context)
{
	struct provcap_collector *collector = context;
	GString *response = collector->response;

	g_string_append_len(
		response, bytes,
		(gssize)MIN(size, collector->response_max - response->len));
	return size;
}

static bool is_http_url(const char *url)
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

/* This takes ownership of @header. */
static void add_header(struct provcap_collector *collector, char *header)
{
	collector->headers = curl_slist_append(collector->headers, header);
	g_free(header);
}

static bool add_credentials(struct provcap_collector *collector, GError **error)
{
	const struct provcap_collector_options *options = &collector->options;
	g_autofree char *secret = NULL;

	if (!options->token_path && !options->basic_path)
		return true;
	secret = options->token_path ?
			 provcap_secret_read(options->token_path, error) :
			 provcap_login_read(options->basic_path, error);
	if (secret && options->token_path)
		add_header(collector,
			   g_strdup_printf("Authorization: %s %s",
					   options->protocol->token_scheme,
					   secret));
	else if (secret)
		curl_easy_setopt(collector->curl, CURLOPT_USERPWD, secret);
	return secret;
}

/*
 * The files are read for each request, so that they can be replaced without a restart. A question
 * has a form as its body, for which curl gives the type.
 */
static bool set_headers(struct provcap_collector *collector, bool is_question,
			GError **error)
{
	const struct provcap_collector_options *options = &collector->options;
	g_auto(GStrv) own = NULL;

	curl_slist_free_all(g_steal_pointer(&collector->headers));
	add_header(collector, g_strdup("Expect:"));
	if (!is_question)
		add_header(collector,
			   g_strconcat("Content-Type: ",
				       options->protocol->content_type, NULL));
	if (options->compress)
		add_header(collector, g_strdup("Content-Encoding: gzip"));
	if (options->headers_path)
		own = provcap_headers_read(options->headers_path, error);
	for (char **header = own; header && *header; header++)
		add_header(collector, g_strdup(*header));
	curl_easy_setopt(collector->curl, CURLOPT_HTTPHEADER,
			 collector->headers);
	return (own || !options->headers_path) &&
	       add_credentials(collector, error);
}

static void configure(struct provcap_collector *collector)
{
	const struct provcap_collector_options *options = &collector->options;
	CURL *curl = collector->curl;

	curl_easy_setopt(curl, CURLOPT_URL, options->url);
	curl_easy_setopt(curl, CURLOPT_USERAGENT,
			 "provcap-ship/" PROVCAP_VERSION);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_response);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, collector);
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
	if (!is_http_url(options->url))
		return provcap_fail_usage(
			error,
			"the URL is not valid: write https://HOST[:PORT]/PATH, with %%20 for a space");
	if (options->token_path && options->basic_path)
		return provcap_fail_usage(
			error, "give either --token-file or --basic-auth-file");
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
	collector->options.protocol = options->protocol ?:
					      provcap_protocol_named(NULL);
	collector->response = g_string_new(NULL);
	collector->response_max = RESPONSE_MAX;
	collector->curl = curl_easy_init();
	if (!collector->curl)
		g_error("out of memory");
	configure(collector);
	if (set_headers(collector, false, error))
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
	g_string_free(collector->response, TRUE);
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

/* The URL is never quoted, since it may hold a password. */
static char *describe_failure(struct provcap_collector *collector,
			      CURLcode result, long status)
{
	if (result != CURLE_OK)
		return g_strdup_printf(
			"cannot reach the collector: %s%s",
			*collector->failure ? collector->failure :
					      curl_easy_strerror(result),
			result == CURLE_PEER_FAILED_VERIFICATION ?
				" (--ca FILE names a private CA)" :
				"");
	g_string_truncate(collector->response, RESPONSE_SHOWN);
	return g_strdup_printf(
		"the collector answered %ld: %s%s", status,
		g_strstrip(collector->response->str),
		status == 404 && strstr(collector->response->str, "provcap_") ?
			" ('provcap-fleet create --store URL' makes the tables)" :
			"");
}

/*
 * Adds jitter to @backoff, so that hosts which failed together do not all retry
 * together. A longer Retry-After from the collector takes precedence.
 */
static double choose_pause(struct provcap_collector *collector, double backoff)
{
	curl_off_t asked = 0;

	curl_easy_getinfo(collector->curl, CURLINFO_RETRY_AFTER, &asked);
	return MAX(backoff * g_random_double_range(0.5, 1),
		   (double)MIN(asked, RETRY_AFTER_MAX));
}

/* Post once. Unless all is well, this sets a new *@message. */
static enum provcap_verdict attempt(struct provcap_collector *collector,
				    long *status, char **message)
{
	const struct provcap_protocol *protocol = collector->options.protocol;
	bool is_transient;
	CURLcode result;

	g_string_truncate(collector->response, 0);
	result = curl_easy_perform(collector->curl);
	curl_easy_getinfo(collector->curl, CURLINFO_RESPONSE_CODE, status);
	if (result == CURLE_OK && *status / 100 == 2)
		return protocol->judge ?
			       protocol->judge(collector->response->str,
					       message) :
			       PROVCAP_ACCEPTED;
	/*
	 * A server may refuse a body and close the connection before all of
	 * it is sent. Its status then says more than curl's error does.
	 */
	if (*status >= 300)
		result = CURLE_OK;
	*message = describe_failure(collector, result, *status);
	is_transient = result == CURLE_OK ?
			       protocol->is_transient(*status) :
			       result != CURLE_PEER_FAILED_VERIFICATION &&
				       result != CURLE_SSL_CACERT_BADFILE;
	return is_transient ? PROVCAP_TRY_AGAIN : PROVCAP_REFUSED;
}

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
	while (set_headers(collector, false, error)) {
		g_autofree char *message = NULL;
		long status = 0;
		enum provcap_verdict verdict =
			attempt(collector, &status, &message);
		double pause;

		if (verdict == PROVCAP_ACCEPTED && message)
			options->warn("warning: %s", message);
		if (verdict == PROVCAP_ACCEPTED)
			return PROVCAP_DELIVERED;
		if (verdict == PROVCAP_REFUSED ||
		    (options->give_up_seconds &&
		     g_timer_elapsed(failing, NULL) >=
			     (double)options->give_up_seconds)) {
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

/* @parameters are pairs such as "name=value", and end with NULL. */
static void add_to_url(struct provcap_collector *collector,
		       const char *const *parameters)
{
	CURLU *parts = curl_url();
	char *url = NULL;

	curl_url_set(parts, CURLUPART_URL, collector->options.url, 0);
	for (; *parameters; parameters++)
		curl_url_set(parts, CURLUPART_QUERY, *parameters,
			     CURLU_APPENDQUERY | CURLU_URLENCODE);
	curl_url_get(parts, CURLUPART_URL, &url, 0);
	curl_easy_setopt(collector->curl, CURLOPT_URL, url);
	curl_free(url);
	curl_url_cleanup(parts);
}

void provcap_collector_set_query(struct provcap_collector *collector,
				 const char *query)
{
	g_autofree char *parameter = g_strconcat("query=", query, NULL);

	add_to_url(collector, (const char *[]){ parameter, NULL });
}

/* Unless the server waits for the end of the query, an error can follow the status 200. */
static curl_mime *prepare_question(struct provcap_collector *collector,
				   const char *query, const char *columns,
				   const GString *rows)
{
	g_autofree char *text = g_strconcat("query=", query, NULL);
	g_autofree char *structure =
		g_strconcat("wanted_structure=", columns, NULL);
	curl_mime *form = columns ? curl_mime_init(collector->curl) : NULL;
	curl_mimepart *part = form ? curl_mime_addpart(form) : NULL;

	add_to_url(collector,
		   (const char *[]){ text, "wait_end_of_query=1",
				     columns ? structure : NULL,
				     "wanted_format=RowBinary", NULL });
	if (!part) {
		curl_easy_setopt(collector->curl, CURLOPT_POSTFIELDS, "");
		return NULL;
	}
	curl_mime_name(part, "wanted");
	curl_mime_filename(part, "wanted");
	curl_mime_data(part, rows->str, rows->len);
	curl_easy_setopt(collector->curl, CURLOPT_MIMEPOST, form);
	return form;
}

GString *provcap_collector_ask(struct provcap_collector *collector,
			       const char *query, const char *columns,
			       const GString *rows, GError **error)
{
	g_autofree char *message = NULL;
	CURLcode result;
	curl_mime *form;
	long status = 0;

	if (!set_headers(collector, true, error))
		return NULL;
	form = prepare_question(collector, query, columns, rows);
	collector->response_max = G_MAXSIZE;
	g_string_truncate(collector->response, 0);
	result = curl_easy_perform(collector->curl);
	curl_easy_getinfo(collector->curl, CURLINFO_RESPONSE_CODE, &status);
	curl_mime_free(form);
	if (result == CURLE_OK && status == 200) {
		GString *answer = collector->response;

		collector->response = g_string_new(NULL);
		return answer;
	}
	message = describe_failure(collector, result, status);
	(void)provcap_fail(error, "%s", message);
	return NULL;
}
