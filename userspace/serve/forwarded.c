// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "serve/forwarded.h"

#include <string.h>

#include "lists/syntax.h"
#include "serve/admission.h"

static struct vec trusted; /* struct entry */

const char *forwarded_trust(const char *proxies)
{
	AUTO_FREE char *copy = must(strdup(proxies));

	for (char *rest = copy, *text; (text = strsep(&rest, ","));) {
		struct entry *entry = vec_push(&trusted, struct entry);
		const char *problem = entry_parse(text, strlen(text), entry, NULL);

		if (problem)
			return problem;
		if (entry->scope.protocol)
			return "it takes addresses, not flows";
	}
	return NULL;
}

static bool is_proxy(const char *address)
{
	const struct entry *entry;
	struct bw_flow peer;

	/* What nginx and Caddy call the peer of a Unix socket, which is on this host. */
	if (!strcmp(address, "unix:") || !strcmp(address, "@"))
		return true;
	if (!trusted.count || !client_parse(address, &peer))
		return false;
	vec_for_each(entry, &trusted)
		if (entry_holds(entry, &peer))
			return true;
	return false;
}

const char *forwarded_client(char *list)
{
	const char *client = NULL;

	for (char *address; (address = strsep(&list, ","));) {
		size_t length;

		address += strspn(address, " \t");
		for (length = strlen(address); length && strchr(" \t", address[length - 1]);)
			address[--length] = '\0';
		if (!is_proxy(address))
			client = address;
	}
	return client;
}
