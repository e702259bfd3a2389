// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "config/settings.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/units.h"
#include "image/sizing.h"
#include "lists/syntax.h"

#define TIMEOUT_MAX (3600 * BW_SECOND)
#define SIZE_MAX_BYTES (16ULL << 30)

const char *parse_flag(char *text, void *flag)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (!strcasecmp(text, words[i])) {
			*(bool *)flag = i % 2;
			return NULL;
		}
	}
	return "write yes or no";
}

static const char *parse_mode_bit(char *text, uint32_t *mode, enum bw_mode bit)
{
	bool flag = false;
	const char *problem = parse_flag(text, &flag);

	*mode |= flag ? bit : 0;
	return problem;
}

static const char *parse_inbound(char *text, void *mode)
{
	return parse_mode_bit(text, mode, BW_MODE_INBOUND);
}

static const char *parse_count_only(char *text, void *mode)
{
	return parse_mode_bit(text, mode, BW_MODE_COUNT);
}

static const char *parse_string(char *text, void *string)
{
	*(const char **)string = text;
	return NULL;
}

static const char *parse_strings(char *text, void *strings)
{
	return parse_string(text, vec_push(strings, const char *));
}

static const char *join(char **joined, const char *separator, const char *text)
{
	must_append(joined, "%s%s", *joined ? separator : "", text);
	return NULL;
}

static const char *parse_names(char *text, void *joined)
{
	return join(joined, ",", text);
}

static const char *parse_format(char *text, void *name)
{
	return format_check(text) ?: parse_string(text, name);
}

static const char *parse_country(char *text, void *joined)
{
	return country_check(text) ?: join(joined, ",", text);
}

static const char *parse_asn(char *text, void *joined)
{
	return asn_check(text) ?: join(joined, ",", text);
}

static const char *parse_where(char *text, void *joined)
{
	return where_check(text) ?: join(joined, "\n", text);
}

static const char *parse_url(char *text, void *urls)
{
	if (strncasecmp(text, "https://", strlen("https://")) != 0 &&
	    strncasecmp(text, "http://", strlen("http://")) != 0)
		return "it must start with https:// or http://";
	if (strchr(text, ' ') || !text_is_printable(text, strlen(text)))
		return "write spaces and control characters as %20 and the like";
	return parse_strings(text, urls);
}

static const char *parse_asn_list(char *text, void *section)
{
	struct config_list *list = section;
	const char *problem;

	if (!strstr(text, "://"))
		return parse_string(text, &list->read.asn_list);
	problem = parse_url(text, &list->urls);
	list->asn_url = !problem;
	if (!problem) {
		const char **urls = list->urls.items;

		memmove(urls + 1, urls, (list->urls.count - 1) * sizeof(*urls));
		*urls = text;
	}
	return problem;
}

static const char *parse_host(char *text, void *names)
{
	if (inet_aton(text, NULL))
		return "that is an address; put it in an `allow` file";
	for (const char *at = text; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr(".-_", *at))
			return "write one host's name, in ASCII, such as home.example.net";
	if (strlen(text) > CONFIG_HOST_NAME_MAX || ((struct vec *)names)->count == CONFIG_HOSTS_MAX)
		return "there may be 64 names, of at most 80 bytes";
	return parse_strings(text, names);
}

static const char *parse_interfaces(char *text, void *interfaces)
{
	for (char *name; (name = strsep(&text, " \t,"));) {
		if (strlen(name) >= LINK_NAME_BYTES)
			return "an interface's name is at most 127 bytes";
		if (*name)
			parse_strings(name, interfaces);
	}
	return NULL;
}

const char *parse_zone(char *text, void *field)
{
	char *patterns = ((struct bw_zone *)field)->patterns;
	AUTO_VEC struct vec names = { 0 };
	const char *problem = parse_interfaces(text, &names);
	const char *const *name;

	if (problem || !names.count)
		return problem ?: "name an interface, or a glob such as ppp*";
	vec_for_each(name, &names) {
		const size_t used = strlen(patterns);

		if (!text_is_printable(*name, strlen(*name)))
			return "an interface's name has no control characters";
		if (used + !!used + strlen(*name) >= sizeof(struct bw_zone))
			return "the interfaces take at most 127 bytes; use a glob such as ppp*";
		stpcpy(stpcpy(patterns + used, used ? " " : ""), *name);
	}
	return NULL;
}

static const char *parse_exempt(char *text, void *field)
{
	struct bw_exempt *exempt = field;
	const uint32_t before = exempt->count;

	for (const char *word; (word = strsep(&text, " \t,"));) {
		struct entry entry;
		bool masked = false;

		if (!*word)
			continue;
		if (entry_parse(word, strlen(word), &entry, &masked) || entry.scope.protocol)
			return "write addresses, prefixes or ranges, such as 192.168.7.3 fd00:7::/64";
		if (masked)
			return "a prefix has host bits set; write the address alone, or its network";
		if (exempt->count == BW_EXEMPT_MAX)
			return "a list exempts at most 64 addresses; join some into a prefix or range";
		exempt->range[exempt->count].span = entry.src;
		exempt->range[exempt->count++].family = entry.family;
	}
	return exempt->count == before ? "name an address or a prefix" : NULL;
}

const char *const match_names[BW_MATCHES] = { "source", "destination", "both" };

static const char *parse_match(char *text, void *field)
{
	uint8_t *match = field;

	for (*match = 0; *match < BW_MATCHES; ++*match)
		if (!strcasecmp(text, match_names[*match]))
			return NULL;
	return "write source, destination or both";
}

static const char *parse_link_mode(char *text, void *field)
{
	enum link_mode *mode = field;

	*mode = link_mode_named(text);
	return *mode ? NULL : "write " LINK_MODE_NAMES ", or leave it out for the best that works";
}

static const char *parse_rate(char *text, void *rate)
{
	if (share_parse(text, RATE_LOWEST, RATE_HIGHEST, rate))
		return NULL;
	return "write a rate from 1e-9 to 0.1, such as 1e-4 or 1%, or leave it out for exact answers";
}

static const char *parse_coverage(char *text, void *share)
{
	if (coverage_parse(text, share))
		return NULL;
	return "write a percentage above 0 and up to 100, such as 40%";
}

static const char *parse_ports(char *text, void *options)
{
	return ports_parse(text, options);
}

static const char *parse_duration(char *text, void *nanoseconds)
{
	return duration_parse(text, nanoseconds) ? NULL : "write a duration, such as 6h or 7d";
}

static const char *parse_history(char *text, void *field)
{
	struct history_setting *history = field;

	history->is_stated = true;
	if (!strcmp(text, "0") || duration_parse(text, &history->nanoseconds))
		return NULL;
	return "write a duration such as 30d, or 0 to keep no history";
}

static const char *parse_timeout(char *text, void *nanoseconds)
{
	if (duration_parse(text, nanoseconds) && *(uint64_t *)nanoseconds <= TIMEOUT_MAX)
		return NULL;
	return "write a duration of at most 1h, such as 30s or 5m";
}

static const char *parse_size(char *text, void *bytes)
{
	if (bytes_parse(text, bytes) && *(uint64_t *)bytes <= SIZE_MAX_BYTES)
		return NULL;
	return "write a size of at most 16G, such as 500K or 64M";
}

#define IN_CONFIG(field) offsetof(struct config, field)
#define IN_LIST(field) offsetof(struct config_list, field)

/* clang-format off */
const struct setting settings[] = {
	{ "interfaces", "NAMES", SETTING_GLOBAL | SETTING_REPEATS, parse_interfaces, IN_CONFIG(interfaces),
	  "Filter these interfaces: names or globs such as ppp*, with blanks or commas between" },
	{ "mode", "MODE", SETTING_GLOBAL, parse_link_mode, IN_CONFIG(mode),
	  "Insist on " LINK_MODE_NAMES " mode, in place of the best that works" },
	{ "allow", "FILE", SETTING_GLOBAL | SETTING_REPEATS | SETTING_PATH | SETTING_LOAD, parse_strings, IN_CONFIG(allows),
	  "Never block the entries of this file, or of this directory's files" },
	{ "allow-host", "NAME", SETTING_GLOBAL | SETTING_REPEATS, parse_host, IN_CONFIG(allow_hosts),
	  "Never block the addresses of this name, which is looked up at each update" },
	{ "approximate", "RATE", SETTING_GLOBAL | SETTING_BUILD, parse_rate, IN_CONFIG(approximate),
	  "Keep only Bloom bits for hosts, tuples and text: this share of innocent ones drops too" },
	{ "history", "TIME", SETTING_GLOBAL, parse_history, IN_CONFIG(history),
	  "Keep generations and ended bans for this long: by default 30d, and with 0 not at all" },

	{ "file", "FILE", SETTING_REPEATS | SETTING_PATH, parse_strings, IN_LIST(files),
	  "Read this local list, or each file of this directory" },
	{ "url", "URL", SETTING_REPEATS, parse_url, IN_LIST(urls),
	  "Fetch the list from this https or http address" },
	{ "enabled", NULL, 0, parse_flag, IN_LIST(enabled),
	  "With no, leave the list out and keep its copy" },

	{ "format", "FORM", SETTING_READ, parse_format, IN_LIST(read.format),
	  "Read the list as this form, such as plain, csv or json, in place of the one that it looks like" },
	{ "column", "NAME", SETTING_READ | SETTING_REPEATS, parse_names, IN_LIST(read.column),
	  "Read this CSV column or JSON member, or networks from two: FIRST-LAST, IP/LENGTH or IP+COUNT" },
	{ "action-column", "NAME", SETTING_READ, parse_string, IN_LIST(read.action_column),
	  "Let the words of this column or member say which rows do not block; with none, all block" },
	{ "set", "NAME", SETTING_READ | SETTING_REPEATS, parse_names, IN_LIST(read.set),
	  "Read this set of an ipset, nft or MikroTik dump (NAME,NAME for several)" },
	{ "country", "CODES", SETTING_READ | SETTING_REPEATS, parse_country, IN_LIST(read.country),
	  "Take only these countries' rows of a table, registry file or MaxMind database, such as DE,AT, or all" },
	{ "asn", "NUMBERS", SETTING_READ | SETTING_REPEATS, parse_asn, IN_LIST(read.asn),
	  "Take only these networks' rows, such as 64496,AS64497" },
	{ "asn-list", "FILE", SETTING_READ, parse_asn_list, 0,
	  "Take only the rows of the AS numbers that this file lists; as a key, it may be a URL" },
	{ "where", "TEST", SETTING_READ | SETTING_REPEATS, parse_where, IN_LIST(read.where),
	  "Take only the rows that pass this, such as service=CLOUDFRONT, 2>=3 or score<50" },
	{ "text", NULL, SETTING_READ | SETTING_KEY_ONLY, parse_flag, IN_LIST(read.text),
	  "Read text keys for daemons, and no addresses" },

	{ "inbound", NULL, SETTING_BUILD, parse_inbound, IN_LIST(options.mode),
	  "Pass replies to what this host, its containers and its clients send" },
	{ "count-only", NULL, SETTING_BUILD, parse_count_only, IN_LIST(options.mode),
	  "Count what would be dropped, and pass it" },
	{ "bogons", NULL, SETTING_BUILD, parse_flag, IN_LIST(options.bogons),
	  "Block private and other local space if listed" },
	{ "ports", "PORTS", SETTING_BUILD | SETTING_REPEATS, parse_ports, IN_LIST(options),
	  "Block only these, such as tcp/22,25,udp/53" },
	{ "match", "SIDE", SETTING_BUILD, parse_match, IN_LIST(options.match),
	  "Judge a packet's source (the default), its destination, or both" },
	{ "interfaces", "NAMES", SETTING_BUILD | SETTING_REPEATS, parse_zone, IN_LIST(options.interfaces),
	  "Apply the list only on these of the attached interfaces: names or globs" },
	{ "exempt", "ADDRESSES", SETTING_BUILD | SETTING_REPEATS, parse_exempt, IN_LIST(options.exempt),
	  "Do not apply the list to packets from or to these addresses or prefixes on our side" },
	{ "invert", NULL, SETTING_BUILD, parse_flag, IN_LIST(options.invert),
	  "Block the addresses that the list does not hold, in both families" },

	{ "allowlist", NULL, SETTING_LOAD, parse_flag, IN_LIST(options.allowlist),
	  "Add the list's entries to the allowlist, and block nothing" },
	{ "max-coverage", "SHARE", SETTING_LOAD, parse_coverage, IN_LIST(guard.max_coverage),
	  "Let the list cover up to this much of either family's public space, such as 40%" },
	{ "may-shrink", NULL, SETTING_LOAD, parse_flag, IN_LIST(guard.may_shrink),
	  "Let the list lose any part of its entries, or all" },

	{ "interval", "TIME", SETTING_FEED, parse_duration, IN_LIST(interval),
	  "Leave at least this long between two requests; by default 1h under update --due" },
	{ "max-age", "TIME", SETTING_FEED, parse_duration, IN_LIST(max_age),
	  "Take the feed out of the filter while its content is older than this" },
	{ "header-file", "FILE", SETTING_FEED | SETTING_PATH, parse_string, IN_LIST(header_file),
	  "Send this file's \"Name: value\" lines, such as an API key or a User-Agent" },
	{ "ca-file", "FILE", SETTING_FEED | SETTING_PATH, parse_string, IN_LIST(ca_file),
	  "Trust only these certificate authorities" },
	{ "timeout", "TIME", SETTING_FEED, parse_timeout, IN_LIST(timeout),
	  "Give a download this long: by default 2m, and at most 1h" },
	{ "max-size", "SIZE", SETTING_FEED, parse_size, IN_LIST(max_bytes),
	  "Refuse a larger download: by default 256M, and at most 16G" },
	{ 0 },
};
/* clang-format on */

const struct setting *setting_find(const char *name, bool in_list)
{
	const struct setting *found = NULL;

	for (const struct setting *setting = settings; setting->name; setting++)
		if (!strcmp(setting->name, name) && (!found || in_list))
			found = setting;
	return found;
}

const char *setting_apply(const struct setting *setting, struct config *config,
			  struct config_list *list, const char *value)
{
	const bool global = setting->traits & SETTING_GLOBAL;
	struct stated_setting *stated =
		vec_push(global ? &config->stated : &list->stated, struct stated_setting);

	*stated = (struct stated_setting){ setting, must(strdup(value)), must(strdup(value)) };
	return setting->parse(stated->parsed,
			      (global ? (char *)config : (char *)list) + setting->offset);
}

bool settings_have(const struct vec *stated, unsigned int traits)
{
	const struct stated_setting *each;

	vec_for_each(each, stated)
		if (each->setting->traits & traits)
			return true;
	return false;
}

void settings_print(FILE *out, const struct vec *stated, unsigned int traits)
{
	const struct stated_setting *each;

	vec_for_each(each, stated)
		if ((each->setting->traits & traits) == traits)
			fprintf(out, "%s=%s\n", each->setting->name, each->value);
}

const char *settings_conflict(const struct config_list *list)
{
	const struct list_options *options = &list->options;

	if (list->files.count + list->urls.count > CONFIG_SOURCES_MAX)
		return "a list has at most 64 sources; use a directory, or more lists";
	if (list->asn_url && !*list->name)
		return "an asn-list with a URL is a feed, so it belongs in a [list NAME] of the configuration";
	if (!list->urls.count && settings_have(&list->stated, SETTING_FEED))
		return "interval, max-age, header-file, ca-file, timeout and max-size apply only to a url";
	if (options->allowlist &&
	    (options->mode || options->invert || options->match != BW_MATCH_SOURCE ||
	     *options->interfaces.patterns || options->exempt.count || list->read.text))
		return "an allowlist holds everywhere and for both directions, so it takes none of inbound, count-only, invert, match, interfaces, exempt and text";
	if (options->mode & BW_MODE_INBOUND && options->match == BW_MATCH_DESTINATION)
		return "inbound passes replies from listed sources, and this list judges only destinations";
	if (list->read.text && (options->invert || options->match != BW_MATCH_SOURCE ||
				*options->interfaces.patterns || options->exempt.count))
		return "text keys are no addresses of packets, so they take none of invert, match, interfaces and exempt";
	return NULL;
}

void settings_free(struct vec *stated)
{
	struct stated_setting *each;

	vec_for_each(each, stated) {
		free(each->value);
		free(each->parsed);
	}
	vec_free(stated);
}
