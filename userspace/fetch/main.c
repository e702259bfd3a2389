// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* bloomwall-fetch: one download for `bloomwall update`. */
#include <curl/curl.h>
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fetch/job.h"

#define REDIRECTS_MAX 5L
#define HTTP_OK 200
#define HTTP_NOT_MODIFIED 304

struct transfer {
	struct fetch_job *job;
	CURL *curl;
	struct curl_slist *conditions;
	uint64_t bytes;
	bool secure; /* some request so far went over TLS */
	char error[CURL_ERROR_SIZE];
};

/* The first reason stands. */
#define give_up(job, ...) \
	((void)(*(job)->failure || snprintf((job)->failure, sizeof((job)->failure), __VA_ARGS__)))

static size_t write_body(char *bytes, size_t one, size_t count, void *context)
{
	struct transfer *transfer = context;
	struct fetch_job *job = transfer->job;

	transfer->bytes += count;
	if (transfer->bytes > job->max_bytes)
		give_up(job, "the download is over its max-size of %" PRIu64 " bytes",
			job->max_bytes);
	else if (fwrite(bytes, one, count, stdout) < count)
		give_up(job, "cannot store the download: %m");
	return *job->failure ? 0 : count;
}

/* Runs before each request, and so after each redirect. */
static int refuse_downgrade(void *context, char *peer, char *local, int peer_port, int local_port)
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
	return CURL_PREREQFUNC_OK;
}

static void add_condition(struct transfer *transfer, const char *name, const char *value)
{
	char header[sizeof(struct validators) + 32];

	snprintf(header, sizeof(header), "%s: %s", name, value);
	if (*value)
		transfer->conditions = curl_slist_append(transfer->conditions, header);
}

/* One that does not fit is left out, since a part of it would never match. */
static void keep_header(CURL *curl, const char *name, char *value, size_t size)
{
	struct curl_header *header;

	if (curl_easy_header(curl, name, 0, CURLH_HEADER, -1, &header) ||
	    strpbrk(header->value, "\r\n") ||
	    snprintf(value, size, "%s", header->value) >= (int)size)
		*value = '\0';
}

static bool set_options(struct transfer *transfer)
{
	const struct fetch_job *job = transfer->job;
	CURL *curl = transfer->curl;

	if (*job->ca_file && (curl_easy_setopt(curl, CURLOPT_CAINFO, job->ca_file) ||
			      curl_easy_setopt(curl, CURLOPT_CAPATH, NULL)))
		return false;
	return !(curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->error) ||
		 curl_easy_setopt(curl, CURLOPT_URL, job->url) ||
		 curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https") ||
		 curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L) ||
		 curl_easy_setopt(curl, CURLOPT_MAXREDIRS, REDIRECTS_MAX) ||
		 curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, refuse_downgrade) ||
		 curl_easy_setopt(curl, CURLOPT_PREREQDATA, transfer) ||
		 curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)job->milliseconds) ||
		 curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L) ||
		 curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "") ||
		 curl_easy_setopt(curl, CURLOPT_USERAGENT, "bloomwall/" BLOOMWALL_VERSION) ||
		 curl_easy_setopt(curl, CURLOPT_HTTPHEADER, transfer->conditions) ||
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
	else if (fflush(stdout))
		give_up(job, "cannot store the download: %m");
	if (*job->failure)
		return FETCH_FAILED;
	keep_header(transfer->curl, "ETag", validators->etag, sizeof(validators->etag));
	keep_header(transfer->curl, "Last-Modified", validators->modified,
		    sizeof(validators->modified));
	return FETCH_DOWNLOADED;
}

int main(void)
{
	struct transfer transfer = { .job = MAP_FAILED };
	struct stat input;

	if (!fstat(STDIN_FILENO, &input) && input.st_size == sizeof(*transfer.job))
		transfer.job = mmap(NULL, sizeof(*transfer.job), PROT_READ | PROT_WRITE, MAP_SHARED,
				    STDIN_FILENO, 0);
	if (transfer.job == MAP_FAILED) {
		fputs(FETCH_PROGRAM ": only `bloomwall update` of the same version runs this\n",
		      stderr);
		return 2;
	}
	add_condition(&transfer, "If-None-Match", transfer.job->validators.etag);
	add_condition(&transfer, "If-Modified-Since", transfer.job->validators.modified);
	transfer.curl = curl_easy_init();
	if (transfer.curl && set_options(&transfer))
		transfer.job->outcome = perform(&transfer);
	else
		give_up(transfer.job, "libcurl lacks an option that is needed");
	curl_easy_cleanup(transfer.curl);
	curl_slist_free_all(transfer.conditions);
	return 0;
}
