// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Finds a file's form from its first lines, and has that form's reader read it. */
#include "lists/exceptions.h"
#include "lists/forms/forms.h"
#include "lists/forms/table.h"
#include "lists/numbers.h"

#define VOTING_LINES 200
#define TITLE_LINES 10
#define SAMPLE_BYTES_MIN (32 << 10)
#define SAMPLE_BYTES_MAX (4 << 20)

/* A line votes for the first form that knows it, and the first form wins a tie. */
static const struct form *const forms[] = {
	&form_rbldnsd,	&form_emule,	    &form_dshield,    &form_one_line,
	&form_plain,	&form_registry,	    &form_ipset,      &form_nft,
	&form_mikrotik, &form_iptables,	    &form_apache,     &form_tor,
	&form_nginx,	&form_peerguardian, &form_hosts_deny, &form_csv,
};

static const struct form *form_named(const char *name)
{
	if (!strcasecmp(name, form_json.name))
		return &form_json;
	/* From the end, where the plain list with one entry on a line is. */
	for (size_t i = ARRAY_SIZE(forms); i--;)
		if (!strcasecmp(name, forms[i]->name))
			return forms[i];
	return NULL;
}

const char *format_check(const char *value)
{
	if (form_named(value))
		return NULL;
	return "write plain, csv, json, registry, dshield, emule, peerguardian, ipset, nft, mikrotik, iptables, nginx, apache, hosts.deny, rbldnsd or tor";
}

static const struct form *elect_form(struct slice sample)
{
	unsigned int votes[ARRAY_SIZE(forms)] = { 0 }, voters = 0;
	size_t best = 0;
	struct slice line;

	while (voters < VOTING_LINES && sample_next(&sample, &line)) {
		for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
			const enum vote vote = forms[i]->vote(line);

			if (vote == VOTE_CERTAIN)
				return forms[i];
			votes[i] += vote;
			voters += vote;
			if (vote)
				break;
		}
	}
	for (size_t i = 1; i < ARRAY_SIZE(forms); i++)
		if (votes[i] > votes[best])
			best = i;
	return voters ? forms[best] : &form_plain;
}

/* The first line of the window that is no comment, or an empty one. */
static struct slice first_line(struct slice sample)
{
	struct slice line;

	return sample_next(&sample, &line) ? line : sample;
}

/* Widens the window until it shows more than comments. */
static struct slice fill_sample(struct reader *reader)
{
	const struct slice *window = &reader->source.unread;

	while (window->end - first_line(*window).at < SAMPLE_BYTES_MIN &&
	       slice_length(*window) < SAMPLE_BYTES_MAX && reader_fill(reader))
		;
	return *window;
}

/* Whether brackets open at the start of @text, and a string follows them. */
static bool opens_json(struct slice text)
{
	const char *const start = text.at;

	while (!slice_empty(text) && strchr("[{ \t\r\n", *text.at))
		text.at++;
	return text.at > start && slice_peek(text) == '"';
}

/* With a title or a fence before it, JSON with a value on each line would pass for a table. */
static bool is_wrapped_json(struct slice sample)
{
	struct slice line;

	for (unsigned int i = 0; i < TITLE_LINES && sample_next(&sample, &line); i++) {
		if (opens_json((struct slice){ line.at, sample.end }))
			return i > 0;
		if (!is_prose(line) || cells_delimiter(line))
			break;
	}
	return false;
}

static bool shows_addresses(struct slice sample)
{
	struct slice line;

	while (sample_next(&sample, &line))
		if (scan_mentions_address(line))
			return true;
	return false;
}

/* Whether one of the first rows starts with two addresses as numbers such as 3.22E+09. */
static bool has_formatted_integers(struct slice sample)
{
	struct scanned scanned;
	struct cells cells;
	struct slice line;
	uint32_t number;

	for (unsigned int i = 0; i < TITLE_LINES && sample_next(&sample, &line); i++) {
		cells_split(&cells, line,
			    slice_find(line, ';')  ? ';' :
			    slice_find(line, '\t') ? '\t' :
						     ',');
		if (!(scan_integer(cell_at(&cells, 0), &scanned) &&
		      scan_integer(cell_at(&cells, 1), &scanned)) &&
		    size_parse(cell_at(&cells, 0), &number) && number >> 24 &&
		    size_parse(cell_at(&cells, 1), &number) && number >> 24)
			return true;
	}
	return false;
}

/* Why a file that some form might take for a list is none; or NULL. */
static const char *find_impostor(struct slice sample, const struct form *form)
{
	const struct slice first = first_line(sample);
	const bool text = form == &form_text || form == &form_hosts;
	const bool tagged =
		!text && form != &form_apache && slice_peek(first) == '<' && first.end[-1] == '>';

	if ((slice_starts(first, "<?xml") || (tagged && !is_markup(first))) &&
	    !slice_contains(sample, "html") && !slice_contains(sample, "HTML"))
		return "this is XML, which is not read; if it is a list, write its entries one on each line";
	if (is_markup(first) || tagged)
		return "this is an HTML page, not a list; check the URL that it came from";
	if ((form == &form_plain || form == &form_csv) && is_wrapped_json(sample))
		return "this is JSON inside a Markdown code fence or under a title; remove the lines around the JSON";
	if (!text && has_formatted_integers(sample) && !shows_addresses(sample))
		return "its addresses are numbers with exponents or separators, as a spreadsheet shows them; write them in digits alone";
	return NULL;
}

static const struct form *find_address_form(const struct reader *reader, struct slice sample)
{
	const struct form *named = form_named(reader->options->format ?: "");

	if ((!named || named == &form_plain) && reader->source.ended && is_one_line_list(sample))
		return &form_one_line;
	if (named)
		return named;
	if (form_json.vote(first_line(sample)))
		return &form_json;
	if (table_lacks_first_cells(sample))
		return &form_csv;
	return elect_form(sample);
}

static const struct form *find_text_form(struct reader *reader, struct slice sample)
{
	const struct form *form;
	enum later_columns later;

	if (reader->options->as_numbers)
		return &form_as_numbers;
	if (reader->options->text)
		return is_hosts_file(sample) ? &form_hosts : &form_text;
	form = find_address_form(reader, sample);
	if (reader->selection.count && (form == &form_plain || form == &form_dshield))
		return &form_columns;
	if (form != &form_plain)
		return form;
	later = table_later_columns(reader);
	reader->harmless_columns = later == LATER_HARMLESS;
	return later == LATER_QUALIFY && !reader->options->format ? &form_columns : form;
}

static const struct form *find_form(struct reader *reader)
{
	const struct slice sample = fill_sample(reader);
	const struct form *form =
		reader->source.database >= 0 ? &form_maxmind : find_text_form(reader, sample);
	const char *impostor = find_impostor(sample, form);

	reader->shows_addresses = !reader->options->text && shows_addresses(sample);
	if (impostor)
		reader_refuse(reader, 0, "%s", impostor);
	if (reader->selection.count && !form->has_rows)
		reader_refuse(
			reader, 0,
			"--country, --asn and --where choose rows of a table, a registry file or a MaxMind database, and this is a %s list",
			form->name);
	return form;
}

static void read_form(struct reader *reader)
{
	const char *const action = reader->options->action_column;
	const struct form *form;

	selection_start(reader);
	form = find_form(reader);
	reader->summary.form = form->name;
	if (form->read && !reader->refused)
		form->read(reader);
	for (struct slice line; form->read_line && reader_next(reader, &line);)
		form->read_line(reader, line);
	if (action && strcmp(action, "none") != 0 && !reader->has_action_column &&
	    reader->good_lines)
		reader_refuse(reader, 0, "it has no column \"%s\"; check --action-column", action);
	selection_judge(reader);
	exceptions_apply(reader);
	reader_judge(reader);
}

static int read_file(struct list *list, const char *path, const struct read_options *options,
		     struct read_summary *summary, struct error *error)
{
	struct reader reader = { .options = options };
	const char *name = list->path ?: path;

	reader.refused =
		source_open(&reader.source, path, strcmp(name, "-") ? name : "stdin", error);
	if (!reader.refused)
		read_form(&reader);
	if (!reader.refused)
		list_take(list, &reader.list);
	if (summary)
		*summary = reader.summary;
	source_close(&reader.source);
	list_free(&reader.list);
	selection_free(&reader.selection);
	vec_free(&reader.exceptions);
	vec_free(&reader.joined);
	return reader.refused ? -1 : 0;
}

char *asn_join(const char *asn, const struct list *numbers)
{
	struct vec joined = { 0 };

	if (asn)
		vec_append(&joined, asn, strlen(asn), 1);
	for (size_t i = 0; i < numbers->items[ITEM_TEXT].count; i++) {
		const struct slice key = list_item_bytes(numbers, ITEM_TEXT, i);

		vec_append(&joined, ",", joined.count > 0, 1);
		vec_append(&joined, key.at, slice_length(key), 1);
	}
	*vec_push(&joined, char) = '\0';
	return joined.items;
}

int list_read(struct list *list, const char *path, const struct read_options *options,
	      struct read_summary *summary, struct error *error)
{
	AUTO_LIST struct list numbers = { 0 };
	struct read_options of_numbers = { .as_numbers = true, .force = options->force };
	struct read_options of_rows = *options;
	AUTO_FREE char *asn = NULL;

	if (options->asn_list) {
		memcpy(of_numbers.section, options->section, sizeof(options->section));
		if (read_file(&numbers, options->asn_list, &of_numbers, NULL, error))
			return -1;
		asn = asn_join(options->asn, &numbers);
		of_rows.asn = asn;
	}
	return read_file(list, path, &of_rows, summary, error);
}
