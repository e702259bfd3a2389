// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "fetch/transfer.h"

#include <curl/curl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"
#include "fetch/body.h"
#include "fetch/channel.h"
#include "filter/platform.h"

#define REDIRECTS_MAX 5
#define HTTP_OK 200
#define HTTP_NOT_MODIFIED 304

_Static_assert(CURL_MAX_WRITE_SIZE <= FETCH_CHUNK_BYTES, "each write must fit a message");

struct transfer {
	struct fetch_result *result;
	CURL *curl;
	struct curl_slist *conditions;
	struct curl_slist *headers; /* the conditions, and those of the header-file */
	struct body body;
	bool body_began;
	bool secure;	 /* the last request went over TLS */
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

static long status_of(const struct transfer *transfer)
{
	long status = 0;

	curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
	return status;
}

static size_t write_body(char *bytes, size_t one, size_t count, void *context)
{
	struct transfer *transfer = context;

	if (status_of(transfer) != HTTP_OK)
		return count;
	if (!transfer->body_began)
		body_set_encoding(&transfer->body, header_value(transfer, "Content-Encoding"));
	transfer->body_began = true;
	body_write(&transfer->body, (uint8_t *)bytes, one * count);
	return *transfer->result->failure ? 0 : count;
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

/* `update` sees each connection first, and lets it through the filter if need be. */
static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *to)
{
	const int channel = ((struct transfer *)context)->body.channel;
	const int fd = socket(to->family, to->socktype, to->protocol);
	union socket_address server = { 0 };
	char byte;

	(void)purpose;
	if (fd < 0 || to->addrlen > sizeof(server))
		return fd;
	memcpy(&server, &to->addr, to->addrlen);
	if (channel_send(channel, FETCH_CONNECTING, &server, sizeof(server), fd) &&
	    read(channel, &byte, 1) == 1)
		return fd;
	close(fd);
	return CURL_SOCKET_BAD;
}

static int before_request(void *context, char *peer, char *local, int peer_port, int local_port)
{
	struct transfer *transfer = context;

	(void)peer, (void)local, (void)peer_port, (void)local_port;
	transfer->result->asked = true;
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
	if (!*value || strpbrk(value, "\r\n"))
		return;
	transfer->conditions = curl_slist_append(transfer->conditions, header);
	transfer->headers = curl_slist_append(transfer->headers, header);
}

/* One that does not fit is left out, since a part of it would never match. */
static void keep_header(const struct transfer *transfer, const char *name, char *value, size_t size)
{
	if (snprintf(value, size, "%s", header_value(transfer, name)) >= (int)size)
		*value = '\0';
}

static bool set_options(struct transfer *transfer, const struct curl_blob *authorities)
{
	CURL *curl = transfer->curl;

	if (authorities->data && (curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, authorities) ||
				  curl_easy_setopt(curl, CURLOPT_CAPATH, NULL)))
		return false;
	return !(curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->error) ||
		 curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https") ||
		 curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_socket) ||
		 curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, transfer) ||
		 curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, before_request) ||
		 curl_easy_setopt(curl, CURLOPT_PREREQDATA, transfer) ||
		 /* Or the timeout would wait for a resolver that does not answer. */
		 curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L) ||
		 curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L) ||
		 curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip") ||
		 curl_easy_setopt(curl, CURLOPT_HTTP_CONTENT_DECODING, 0L) ||
		 curl_easy_setopt(curl, CURLOPT_USERAGENT, "bloomwall/" BLOOMWALL_VERSION) ||
		 curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->headers) ||
		 curl_easy_setopt(curl, CURLOPT_VERBOSE, 1L) ||
		 curl_easy_setopt(curl, CURLOPT_DEBUGFUNCTION, watch_tls) ||
		 curl_easy_setopt(curl, CURLOPT_DEBUGDATA, transfer) ||
		 curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, write_body) ||
		 curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer));
}

static bool is_secure(const char *url)
{
	return !strncasecmp(url, "https:", strlen("https:"));
}

/* Empty if @url has no such part. The process ends soon, so nothing here is freed. */
static const char *url_part(const char *url, CURLUPart which)
{
	CURLU *parsed = curl_url();
	char *part = NULL;

	if (!curl_url_set(parsed, CURLUPART_URL, url, 0))
		curl_url_get(parsed, which, &part, CURLU_NO_DEFAULT_PORT);
	curl_url_cleanup(parsed);
	return part ?: "";
}

/* The step from http to https on their usual ports stays with the same server. */
static bool same_server(const char *from, const char *to)
{
	return !strcasecmp(url_part(from, CURLUPART_HOST), url_part(to, CURLUPART_HOST)) &&
	       !strcmp(url_part(from, CURLUPART_PORT), url_part(to, CURLUPART_PORT));
}

/* Whether a body that ends with its TLS connection is whole is for body_finish() to say. */
static bool is_failure(const struct transfer *transfer, CURLcode code)
{
	if (code == CURLE_RECV_ERROR && transfer->body_began &&
	    body_end(transfer) == END_TLS_BROKEN)
		return false;
	return code && code != CURLE_HTTP_RETURNED_ERROR;
}

/* libcurl could follow the redirects, but it would send the header-file to every host. */
static void perform(struct transfer *transfer, const char *url, uint64_t deadline)
{
	CURL *curl = transfer->curl;

	for (int redirects = 0; url && !*transfer->result->failure; redirects++) {
		const long left = (long)(deadline - bw_now()) / 1000000;
		const char *next = NULL;
		CURLcode code;

		transfer->secure = is_secure(url);
		code = curl_easy_setopt(curl, CURLOPT_URL, url)				       ?:
			       curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, left > 0 ? left : 1) ?:
			       curl_easy_perform(curl);
		curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &next);
		if (is_failure(transfer, code))
			give_up(transfer->result, "%s",
				*transfer->error ? transfer->error : curl_easy_strerror(code));
		else if (!next || status_of(transfer) == HTTP_NOT_MODIFIED)
			return;
		else if (redirects == REDIRECTS_MAX)
			give_up(transfer->result, "the server redirects over %d times", redirects);
		else if (transfer->secure && !is_secure(next))
			give_up(transfer->result,
				"the server redirects from https to http, which is unsafe");
		else if (!same_server(url, next))
			curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->conditions);
		url = next ? must(strdup(next)) : NULL;
	}
}

static void conclude(struct transfer *transfer)
{
	struct fetch_result *result = transfer->result;
	struct validators *validators = &result->validators;
	const long status = status_of(transfer);
	curl_off_t retry_after = 0;

	curl_easy_getinfo(transfer->curl, CURLINFO_RETRY_AFTER, &retry_after);
	result->retry_after = retry_after;
	if (status == HTTP_NOT_MODIFIED && transfer->conditions) {
		result->outcome = FETCH_UNCHANGED;
	} else if (status == HTTP_OK) {
		body_finish(&transfer->body, body_end(transfer));
		keep_header(transfer, "ETag", validators->etag, sizeof(validators->etag));
		keep_header(transfer, "Last-Modified", validators->modified,
			    sizeof(validators->modified));
		result->outcome = FETCH_DOWNLOADED;
	} else if (retry_after > 0) {
		give_up(result,
			"the server answered with HTTP status %ld, and asks for a pause of %s",
			status, duration_format(MIN(retry_after, INT32_MAX) * BW_SECOND).text);
	} else {
		give_up(result, "the server answered with HTTP status %ld", status);
	}
	result->modified = MAX(curl_getdate(validators->modified, NULL), 0);
}

void transfer_run(int channel, struct fetch_job *job, struct fetch_result *result,
		  void *authorities, size_t bytes)
{
	struct transfer transfer = { .result = result,
				     .curl = curl_easy_init(),
				     .body = { .channel = channel, .result = result } };

	result->validators = job->validators;
	add_condition(&transfer, "If-None-Match", job->validators.etag);
	add_condition(&transfer, "If-Modified-Since", job->validators.modified);
	for (char *rest = job->headers, *header; *(header = strsep(&rest, "\n"));)
		transfer.headers = curl_slist_append(transfer.headers, header);
	if (transfer.curl &&
	    set_options(&transfer, &(struct curl_blob){ authorities, bytes, CURL_BLOB_NOCOPY }))
		perform(&transfer, job->url, bw_now() + job->milliseconds * 1000000);
	else
		give_up(result, "libcurl lacks an option that is needed");
	if (!*result->failure)
		conclude(&transfer);
}
