// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "fetch/transfer.h"

#include <curl/curl.h>
#include <string.h>

#include "fetch/body.h"

#define REDIRECTS_MAX 5L
#define HTTP_OK 200
#define HTTP_NOT_MODIFIED 304

struct transfer {
	struct fetch_job *job;
	CURL *curl;
	struct curl_slist *conditions;
	struct body body;
	bool body_began;
	bool secure;	 /* some request so far went over TLS */
	bool tls_closed; /* the server sent close_notify after the last request */
	char error[CURL_ERROR_SIZE];
};

/* Of the last answer; empty if it has none. */
static const char *header_value(const struct transfer *transfer, const char *name)
{
	struct curl_header *header;

	return curl_easy_header(transfer->curl, name, 0, CURLH_HEADER, -1, &header) ? "" :
										      header->value;
}

static size_t write_body(char *bytes, size_t one, size_t count, void *context)
{
	struct transfer *transfer = context;

	if (!transfer->body_began)
		body_set_encoding(&transfer->body, header_value(transfer, "Content-Encoding"));
	transfer->body_began = true;
	body_write(&transfer->body, (uint8_t *)bytes, one * count);
	return *transfer->job->failure ? 0 : count;
}

/* Only libcurl's trace tells the end of a TLS session from the end of its connection. */
static int watch_tls(CURL *curl, curl_infotype type, char *bytes, size_t count, void *context)
{
	static const char close_notify[] = { 1, 0 };
	struct transfer *transfer = context;

	(void)curl;
	if (type == CURLINFO_SSL_DATA_IN && count == sizeof(close_notify) &&
	    !memcmp(bytes, close_notify, count))
		transfer->tls_closed = true;
	return 0;
}

/* Runs after each redirect too. */
static int before_request(void *context, char *peer, char *local, int peer_port, int local_port)
{
	struct transfer *transfer = context;
	const char *url = "";
	bool secure;

	(void)peer, (void)local, (void)peer_port, (void)local_port;
	curl_easy_getinfo(transfer->curl, CURLINFO_EFFECTIVE_URL, &url);
	secure = !strncasecmp(url, "https:", strlen("https:"));
	if (transfer->secure && !secure) {
		give_up(transfer->job, "the server redirects from https to http, which is unsafe");
		return CURL_PREREQFUNC_ABORT;
	}
	transfer->secure = secure;
	transfer->tls_closed = false;
	return CURL_PREREQFUNC_OK;
}

static enum body_end body_end(const struct transfer *transfer)
{
	curl_off_t length = -1;
	long version = 0;

	curl_easy_getinfo(transfer->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
	curl_easy_getinfo(transfer->curl, CURLINFO_HTTP_VERSION, &version);
	if (length >= 0 || version >= CURL_HTTP_VERSION_2_0 ||
	    strcasestr(header_value(transfer, "Transfer-Encoding"), "chunked"))
		return END_MARKED;
	if (transfer->secure)
		return transfer->tls_closed ? END_MARKED : END_TLS_BROKEN;
	return END_CLOSED;
}

static void add_condition(struct transfer *transfer, const char *name, const char *value)
{
	char header[sizeof(struct validators) + 32];

	snprintf(header, sizeof(header), "%s: %s", name, value);
	if (*value && !strpbrk(value, "\r\n"))
		transfer->conditions = curl_slist_append(transfer->conditions, header);
}

/* One that does not fit is left out, since a part of it would never match. */
static void keep_header(const struct transfer *transfer, const char *name, char *value, size_t size)
{
	if (snprintf(value, size, "%s", header_value(transfer, name)) >= (int)size)
		*value = '\0';
}

static bool set_options(struct transfer *transfer, const struct curl_blob *authorities)
{
	const struct fetch_job *job = transfer->job;
	CURL *curl = transfer->curl;

	if (authorities->data && (curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, authorities) ||
				  curl_easy_setopt(curl, CURLOPT_CAPATH, NULL)))
		return false;
	return !(curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->error) ||
		 curl_easy_setopt(curl, CURLOPT_URL, job->url) ||
		 curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https") ||
		 curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L) ||
		 curl_easy_setopt(curl, CURLOPT_MAXREDIRS, REDIRECTS_MAX) ||
		 curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, before_request) ||
		 curl_easy_setopt(curl, CURLOPT_PREREQDATA, transfer) ||
		 curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)job->milliseconds) ||
		 /* Or the timeout would wait for a resolver that does not answer. */
		 curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L) ||
		 curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L) ||
		 curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip") ||
		 curl_easy_setopt(curl, CURLOPT_HTTP_CONTENT_DECODING, 0L) ||
		 curl_easy_setopt(curl, CURLOPT_USERAGENT, "bloomwall/" BLOOMWALL_VERSION) ||
		 curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->conditions) ||
		 curl_easy_setopt(curl, CURLOPT_VERBOSE, 1L) ||
		 curl_easy_setopt(curl, CURLOPT_DEBUGFUNCTION, watch_tls) ||
		 curl_easy_setopt(curl, CURLOPT_DEBUGDATA, transfer) ||
		 curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, write_body) ||
		 curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer));
}

static enum fetch_outcome perform(struct transfer *transfer)
{
	struct fetch_job *job = transfer->job;
	struct validators *validators = &job->validators;
	const CURLcode code = curl_easy_perform(transfer->curl);
	long status = 0;

	curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
	if (code && code != CURLE_HTTP_RETURNED_ERROR)
		give_up(job, "%s", *transfer->error ? transfer->error : curl_easy_strerror(code));
	else if (status == HTTP_NOT_MODIFIED && transfer->conditions)
		return FETCH_UNCHANGED;
	else if (status != HTTP_OK)
		give_up(job, "the server answered with HTTP status %ld", status);
	else
		body_finish(&transfer->body, body_end(transfer));
	if (*job->failure)
		return FETCH_FAILED;
	keep_header(transfer, "ETag", validators->etag, sizeof(validators->etag));
	keep_header(transfer, "Last-Modified", validators->modified, sizeof(validators->modified));
	return FETCH_DOWNLOADED;
}

enum fetch_outcome transfer_run(struct fetch_job *job, void *authorities, size_t bytes)
{
	struct transfer transfer = { .job = job, .curl = curl_easy_init(), .body.job = job };

	add_condition(&transfer, "If-None-Match", job->validators.etag);
	add_condition(&transfer, "If-Modified-Since", job->validators.modified);
	if (transfer.curl &&
	    set_options(&transfer, &(struct curl_blob){ authorities, bytes, CURL_BLOB_NOCOPY }))
		return perform(&transfer);
	give_up(job, "libcurl lacks an option that is needed");
	return FETCH_FAILED;
}
