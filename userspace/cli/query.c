// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/query.h"

#include "cli/filter_file.h"
#include "cli/shared_options.h"
#include "client/file.h"
#include "image/lookup.h"
#include "lists/logged_key.h"
#include "lists/syntax.h"
#include "report/terminal.h"

static const char *parse_subject(struct query *query)
{
	const size_t length = strlen(query->key);
	const char *problem = logged_key_parse(query->key, length, &query->flow, &query->port);

	if (!problem)
		query->subject = entry_from_flow(&query->flow);
	else if (query->explains)
		problem = entry_parse(query->key, length, &query->subject, NULL);
	query->flow = entry_to_flow(&query->subject);
	return problem;
}

static int parse_key(struct query *query)
{
	const char *problem;

	if (query->text)
		problem = strlen(query->key) > BW_TEXT_BYTES_MAX ?
				  "a text key is at most 4096 bytes" :
				  NULL;
	else
		problem = parse_subject(query);
	return problem ? error_fail(&terminal, "\"%.200s\": %s", query->key, problem) : 0;
}

static int open_filter(struct query *query)
{
	if (!query->file && query->explains &&
	    instance_open(&query->instance, INSTANCE_READ, &terminal))
		return -1;
	if (!query->file)
		return slots_open_loaded(&query->slots, &terminal);
	if (filter_file_read(query->file, &query->file_image))
		return -1;
	query->slots.filter.slot[BW_SLOT_LISTS] = query->file_image;
	return 0;
}

int query_open(struct query *query, const char *arguments, const char *doc, int argc, char **argv)
{
	struct bw_filter *filter = &query->slots.filter;
	struct operands keys;

	option_flag("text", &query->text, "KEY is a text key");
	option_text("filter", "FILE", &query->file, "Ask a filter file, not the kernel");
	option_json(&query->json);
	if (query->explains)
		option_interface(&query->interface);
	keys = options_parse(argc, argv, arguments, doc);
	if (keys.count > 1)
		usage_fail("it takes one KEY; put a tuple in quotes");
	query->key = keys.count ? keys.at[0] : NULL;
	if (!query->key && *arguments != '[')
		return error_fail(&terminal,
				  "name a KEY: an address, a tuple, or with --text a text key");
	if ((query->key && parse_key(query)) || open_filter(query))
		return -1;
	filter->zones_off = named_interface_zones_off(&query->interface, query_image(query));
	if (query->key && entry_is_key(&query->subject))
		query->verdict = query->text ?
					 bw_lookup_text(filter, query->key, strlen(query->key)) :
					 filter_lookup(filter, &query->flow);
	return 0;
}

void query_close(struct query *query)
{
	slots_close(&query->slots);
	instance_close(&query->instance);
	bw_file_free(&query->file_image);
}

const char *query_verdict_name(const struct query *query)
{
	if (query->verdict.outcome == BW_APPROXIMATE)
		return "maybe";
	return bw_outcome_drops(query->verdict.outcome) ? "blocked" : "clear";
}

const char *query_list(const struct query *query)
{
	return query_list_named(query, query->verdict.list);
}

const char *query_list_named(const struct query *query, uint32_t list)
{
	const struct bw_list_info *infos;

	return list && list <= view_lists(query_image(query), &infos) ? infos[list - 1].name : NULL;
}
