// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "host/spared.h"

#define entry hsearch_entry /* it has a struct of that name too */
#include <search.h>
#undef entry
#include <stdlib.h>

#include "base/file.h"
#include "client/bloomwall.h"
#include "host/address.h"
#include "host/ssh_clients.h"
#include "host/vantage.h"
#include "kernel/instance.h"
#include "lists/syntax.h"

#define REMEMBERED "spared"

static const char *const resolver_files[] = {
	"/etc/resolv.conf",
	/* Behind a local stub, these are the servers that really answer. */
	"/run/systemd/resolve/resolv.conf",
	"/run/NetworkManager/no-stub-resolv.conf",
	"/run/dnsmasq/resolv.conf",
	NULL,
};

/* Adds each address to @set once, with the first reason given. */
struct collector {
	struct allowances *set;
	void *seen; /* a tsearch() tree of struct entry */
	struct vantage vantage;
};

static int entry_compare(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct entry));
}

static bool is_new(struct collector *found, const struct entry *entry)
{
	if (tfind(entry, &found->seen, entry_compare))
		return false;
	must(tsearch(memcpy(must_calloc(1, sizeof(*entry)), entry, sizeof(*entry)), &found->seen,
		     entry_compare));
	return true;
}

static struct collector collector_for(struct allowances *set)
{
	struct collector found = { set, NULL, vantage_find(resolver_files) };
	const struct allowance *known;

	vec_for_each(known, &set->items)
		if (known->kind == BW_ALLOW_SPARED)
			is_new(&found, &known->entry);
	return found;
}

static void collector_free(struct collector *found)
{
	tdestroy(found->seen, free);
}

#define AUTO_COLLECTOR __attribute__((cleanup(collector_free)))

/* @digest says from where it was seen. */
static void add_flow(struct collector *found, const struct bw_flow *flow, const char *reason,
		     uint32_t digest)
{
	const struct allowance added = { .entry = entry_from_flow(flow),
					 .kind = BW_ALLOW_SPARED,
					 .line = digest };

	if (!bw_addr_equal(&flow->src, &(struct bw_addr){ { 0 } }) && is_new(found, &added.entry))
		allowances_add(found->set, &added, reason);
}

static void add_address(void *context, int af, const void *bytes, const char *reason)
{
	const struct bw_flow flow = flow_from(af, bytes);
	struct collector *found = context;

	add_flow(found, &flow, reason, found->vantage.digest[SIGHT_NETWORK]);
}

static void add_text(struct collector *found, const char *text, const char *reason, uint32_t digest)
{
	struct bw_flow flow;

	if (!key_parse(text, strcspn(text, "% \t\r\n#;"), &flow))
		add_flow(found, &flow, reason, digest);
}

static void read_resolvers(struct collector *found, const char *path)
{
	FILE *file = fopen(path, "re");
	char line[256], address[64];

	while (file && fgets(line, sizeof(line), file))
		if (sscanf(line, " nameserver %63s", address) == 1)
			add_text(found, address, "a resolver", found->vantage.digest[SIGHT_FILES]);
	if (file)
		fclose(file);
}

static void read_ssh_clients(struct collector *found, struct error *error)
{
	AUTO_VEC struct vec logins = { 0 };
	const struct bw_flow *login;

	ssh_clients_find(&logins, error);
	/* One whose port is unknown came from utmp, which is a file. */
	vec_for_each(login, &logins)
		add_flow(found, &(struct bw_flow){ .src = login->src, .family = login->family },
			 SSH_CLIENT_REASON,
			 found->vantage.digest[login->src_port ? SIGHT_PROCESSES : SIGHT_ALL]);
}

int spared_collect(struct allowances *set, bool all_routes, struct error *error)
{
	AUTO_COLLECTOR struct collector found = collector_for(set);
	int result = network_addresses(add_address, &found, error);

	if (!result)
		result = network_next_hops(all_routes, add_address, &found, error);
	for (const char *const *path = resolver_files; *path; path++)
		read_resolvers(&found, *path);
	read_ssh_clients(&found, error);
	return result;
}

/* Only lists of destinations could do harm to these, so `add` need not know them. */
static int collect_broadcasts(struct allowances *set, struct error *error)
{
	AUTO_COLLECTOR struct collector found = collector_for(set);

	return network_broadcasts(add_address, &found, error);
}

struct neighbour_test {
	struct bloomwall *filter;
	bool any_listed;
};

static void test_neighbour(void *context, int af, const void *bytes, const char *reason)
{
	struct neighbour_test *test = context;
	struct bloomwall_answer answer = { 0 };

	(void)reason;
	if (af == AF_INET)
		bloomwall_batch_ipv4(test->filter, bytes, 1, &answer);
	else
		bloomwall_batch_ipv6(test->filter, bytes, 1, &answer);
	test->any_listed |= answer.verdict;
}

/*
 * A next hop that is in use is a neighbour. So all routes are read only if the filter drops a
 * neighbour.
 */
static int collect_hosts_in_use(struct allowances *set, struct error *error)
{
	struct neighbour_test test = { 0 };
	int result = spared_collect(set, false, error);

	if (result != ROUTES_LEFT_OUT)
		return result;
	test.any_listed = bloomwall_open_pins(&test.filter, instance_pin_dir());
	result = test.filter ? network_neighbours(test_neighbour, &test, error) : 0;
	bloomwall_close(test.filter);
	return test.any_listed ? spared_collect(set, true, error) : result;
}

int spared_find(struct allowances *set, struct error *error)
{
	if (collect_hosts_in_use(set, error))
		return -1;
	return collect_broadcasts(set, error);
}

bool spared_has_own_address(const struct allowances *set)
{
	const struct allowance *spared;

	vec_for_each(spared, &set->items)
		if (!strcmp(allowance_source(set, spared), OWN_ADDRESS))
			return true;
	return false;
}

/* Each line is "ADDRESS REASON", and then a tab and the digest unless 0.2 or earlier wrote it. */
static void recall(struct allowances *set, bool only_unseen)
{
	AUTO_COLLECTOR struct collector found = collector_for(set);
	AUTO_FREE char *path = instance_file(REMEMBERED);
	FILE *file = fopen(path, "re");
	char line[256], address[64], reason[64];

	while (file && fgets(line, sizeof(line), file)) {
		const uint32_t digest = strtoul(strchrnul(line, '\t'), NULL, 16);

		if (sscanf(line, "%63s %63[^\t\n]", address, reason) != 2)
			continue;
		if (!only_unseen)
			add_text(&found, address, reason, VANTAGE_NONE);
		else if (!vantage_covers(&found.vantage, digest))
			add_text(&found, address, reason, digest);
	}
	if (file)
		fclose(file);
}

void spared_keep_unseen(struct allowances *set, const struct bw_view *in_force)
{
	AUTO_COLLECTOR struct collector found = collector_for(set);
	AUTO_ALLOWANCES struct allowances old = { 0 };
	const struct allowance *host;

	allowances_read(&old, in_force, BW_ALLOW_SPARED);
	vec_for_each(host, &old.items)
		if (!vantage_covers(&found.vantage, host->line) && is_new(&found, &host->entry))
			allowances_add(set, host, allowance_source(&old, host));
	/* A host that no list holds causes no publish, so the image may not know of it yet. */
	if (in_force->base)
		recall(set, true);
}

int spared_for_load(struct allowances *set, const struct bw_view *in_force, bool at_boot,
		    struct error *error)
{
	spared_keep_unseen(set, in_force);
	if (spared_collect(set, true, error) || collect_broadcasts(set, error))
		return -1;
	if (at_boot || !spared_has_own_address(set))
		recall(set, false);
	return 0;
}

static bool file_holds(const char *path, const char *text)
{
	const size_t length = strlen(text);
	AUTO_FREE char *stored = must_calloc(length + 1, 1);

	return file_read_start(path, stored, length + 1) == (ssize_t)length &&
	       !memcmp(stored, text, length);
}

void spared_remember(const struct allowances *set, struct error *error)
{
	AUTO_FREE char *path = instance_file(REMEMBERED), *text = NULL;
	const struct allowance *spared;
	size_t length;
	FILE *stream;

	if (!spared_has_own_address(set))
		return;
	stream = must(open_memstream(&text, &length));
	vec_for_each(spared, &set->items)
		if (spared->kind == BW_ALLOW_SPARED)
			fprintf(stream, "%s %s\t%x\n", entry_format(&spared->entry).text,
				allowance_source(set, spared), spared->line);
	must(fclose(stream) ? NULL : text);
	if (!file_holds(path, text) && file_replace(path, text, length, true))
		error_warn(
			error,
			"cannot write %s: %m; until the network is up after the next boot, its gateways may not be spared",
			path);
}
