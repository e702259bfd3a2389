// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inttypes.h>

#include "base/options.h"
#include "cli/check_config.h"
#include "cli/commands.h"
#include "cli/settings_options.h"
#include "lists/census.h"
#include "lists/syntax.h"
#include "report/json.h"
#include "report/terminal.h"

struct argument {
	const char *list;
	bool text;
};

struct request {
	struct given_settings given;
	struct vec arguments;
	const char *config;
	bool keys;
	bool json;
};

struct finding {
	struct read_summary summary;
	struct census census;
};

/* An argument is a list of addresses, and has no @name. The value of --text is one of keys. */
static void read_list_name(void *arguments, const char *name, char *value)
{
	/* "--text --json FILE" has no file named --json. */
	if (name && !strcmp(value, "--json"))
		usage_fail("--text takes the file after it: --json --text FILE");
	*vec_push(arguments, struct argument) = (struct argument){ value, name };
}

static void parse(struct request *request, int argc, char **argv)
{
	static const char doc[] =
		"Read lists and report what they hold, as written. It needs no privileges.\v"
		"Example:\n  bloomwall check spamhaus-drop.txt feeds/ --text domains.txt";

	option_call("text", "FILE", read_list_name, &request->arguments,
		    "Read FILE as text keys, not addresses")
		->adds_up = true;
	option_text("config", "FILE", &request->config,
		    "Validate this configuration file and the conf.d beside it, in place of lists");
	option_flag("keys", &request->keys, "List the keys that a configuration file takes");
	option_flag("json", &request->json, "Print one JSON object");
	options_settings(&request->given, SETTING_READ);
	options_read_arguments(read_list_name, &request->arguments);
	options_parse(argc, argv, "LIST...\n--config FILE", doc);
	given_settings_check(&request->given);
	if (!request->arguments.count && !request->config && !request->keys)
		usage_fail("give a list to check: a file, a directory or -");
	if ((request->config || request->keys) &&
	    (request->arguments.count || request->given.list.stated.count))
		usage_fail("--config and --keys take no list, and no option for one");
}

static void print_count(const char *label, uint64_t count)
{
	if (count)
		report("  %-16s%" PRIu64, label, count);
}

static void print_finding(const struct finding *finding, bool lines)
{
	const struct census *census = &finding->census;
	const char *label = "widest";

	report("  %-16s%" PRIu64, "entries", census->entries);
	print_count("duplicates", census->duplicates);
	for (enum bw_family family = 0; family < BW_FAMILIES; family++)
		if (strcmp(census->addresses[family].text, "0") != 0)
			report("  IPv%d addresses  %s", family == BW_IPV4 ? 4 : 6,
			       census->addresses[family].text);
	print_count("flows", census->flows);
	print_count("text keys", census->text_keys);
	for (enum bw_family family = 0; lines && family < BW_FAMILIES; family++) {
		for (uint32_t i = 0; i < census->widest_count[family]; i++, label = "")
			report("  %-16s%s (line %u)", label,
			       entry_format(&census->widest[family][i].entry).text,
			       census->widest[family][i].line);
	}
	for (uint32_t i = 0; i < census->local_block_count; i++)
		printf("%s %s%s", i ? "" : "  local blocks   ",
		       entry_format(&census->local_blocks[i]).text,
		       i + 1 < census->local_block_count ? "" : "\n");
	print_count("host bits set", finding->summary.masked_entries);
	print_count("networks", finding->summary.networks.rows);
	print_count("exceptions", finding->summary.exceptions.rows);
	report("  %-16s%" PRIu64, "skipped lines", finding->summary.skipped_lines);
}

static void print_json_finding(const struct finding *finding)
{
	const struct census *census = &finding->census;

	json_string("form", finding->summary.form);
	json_uint("entries", census->entries);
	json_uint("duplicates", census->duplicates);
	json_string("ipv4_addresses", census->addresses[BW_IPV4].text);
	json_string("ipv6_addresses", census->addresses[BW_IPV6].text);
	json_uint("flows", census->flows);
	json_uint("text_keys", census->text_keys);
	json_array("widest");
	for (enum bw_family family = 0; family < BW_FAMILIES; family++)
		for (uint32_t i = 0; i < census->widest_count[family]; i++)
			json_string(NULL, entry_format(&census->widest[family][i].entry).text);
	json_array_end();
	json_array("local_blocks");
	for (uint32_t i = 0; i < census->local_block_count; i++)
		json_string(NULL, entry_format(&census->local_blocks[i]).text);
	json_array_end();
	json_uint("masked_entries", finding->summary.masked_entries);
	json_uint("networks", finding->summary.networks.rows);
	json_uint("exceptions", finding->summary.exceptions.rows);
	json_uint("skipped_lines", finding->summary.skipped_lines);
}

static void print_json(const struct vec *lists, const struct finding *findings,
		       const struct finding *total)
{
	const struct list *list;

	json_object(NULL);
	print_json_finding(total);
	json_array("lists");
	vec_for_each(list, lists) {
		json_object(NULL);
		json_string("name", list->name);
		json_string("path", list->path);
		print_json_finding(findings++);
		json_object_end();
	}
	json_array_end();
	json_object_end();
}

/* Empties @lists. */
static struct finding add_up(struct vec *lists, const struct finding *findings)
{
	struct finding total = { .summary.form = findings->summary.form };
	struct list all = { 0 }, *list;

	if (lists->count == 1)
		return *findings;
	vec_for_each(list, lists) {
		const struct read_summary *summary = &findings++->summary;

		if (summary->form != total.summary.form)
			total.summary.form = "mixed";
		total.summary.skipped_lines += summary->skipped_lines;
		total.summary.masked_entries += summary->masked_entries;
		total.summary.networks.rows += summary->networks.rows;
		total.summary.exceptions.rows += summary->exceptions.rows;
		list_take(&all, list);
	}
	total.census = census_take(&all);
	list_free(&all);
	return total;
}

static int check_list(const struct request *request, struct list *list, bool text,
		      struct finding *finding)
{
	struct read_options read = request->given.list.read;

	read.text = text;
	if (list_read(list, list->path, &read, &finding->summary, &terminal))
		return -1;
	finding->census = census_take(list);
	if (!request->json) {
		report("%s: %s", list->name, finding->summary.form);
		print_finding(finding, true);
		fflush(stdout);
	}
	return 0;
}

/* Goes on after a refusal, so that one run names every bad file. */
static int check_all(const struct request *request, struct vec *lists, struct vec *findings)
{
	const struct argument *argument;
	int result = 0;

	vec_for_each(argument, &request->arguments) {
		if (lists_expand(lists, argument->list, &terminal))
			result = -1;
		while (findings->count < lists->count) {
			struct list *list = (struct list *)lists->items + findings->count;

			if (check_list(request, list, argument->text,
				       vec_push(findings, struct finding)))
				result = -1;
		}
	}
	return result;
}

int command_check(int argc, char **argv)
{
	AUTO_LISTS struct vec lists = { 0 };
	AUTO_VEC struct vec findings = { 0 };
	struct request request = { 0 };
	struct finding total;
	int error;

	parse(&request, argc, argv);
	if (request.keys)
		print_keys();
	if (request.config && check_config(request.config, request.json))
		return EXIT_ERROR;
	if (!request.arguments.count)
		return EXIT_OK;
	error = check_all(&request, &lists, &findings);
	given_settings_free(&request.given);
	vec_free(&request.arguments);
	if (error || !findings.count)
		return EXIT_ERROR;
	total = add_up(&lists, findings.items);
	if (request.json) {
		print_json(&lists, findings.items, &total);
	} else if (lists.count > 1) {
		report("all %zu lists together", lists.count);
		print_finding(&total, false);
	}
	return EXIT_OK;
}
