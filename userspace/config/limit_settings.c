// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "config/limit_settings.h"

#include "base/units.h"

#define DURATION_MAX (366ULL * 86400 * BW_SECOND)

static const char *parse_traffic(char *text, void *traffic)
{
	return traffic_parse(text, traffic);
}

static const char *parse_rate(char *text, void *rate)
{
	return limit_rate_parse(text, rate);
}

static const char *parse_burst(char *text, void *burst)
{
	return limit_burst_parse(text, burst);
}

static const char *parse_per(char *text, void *per)
{
	return limit_per_parse(text, per);
}

static const char *parse_ports(char *text, void *ports)
{
	return limit_ports_parse(text, ports);
}

static const char *parse_seconds(char *text, void *field)
{
	uint64_t *nanoseconds = field;

	if (duration_parse(text, nanoseconds) && *nanoseconds % BW_SECOND == 0 &&
	    *nanoseconds <= DURATION_MAX)
		return NULL;
	return "write whole seconds, up to a year, such as 90s, 10m or 1h";
}

#define IN_LIMIT(field) offsetof(struct limit, field)

/* clang-format off */
const struct setting limit_settings[] = {
	{ "traffic", "KIND", 0, parse_traffic, IN_LIMIT(traffic),
	  "Count and drop this: syn (new TCP connections), udp, icmp, fragments (after the first) or all" },
	{ "rate", "RATE", 0, parse_rate, IN_LIMIT(rate),
	  "Pass this many packets or bits, such as 100/s, 10/m or 50Mbit/s; 0 passes none" },
	{ "burst", "AMOUNT", 0, parse_burst, IN_LIMIT(burst),
	  "Pass this many at once: by default, one period's worth" },
	{ "per", "WHO", 0, parse_per, IN_LIMIT(per),
	  "Keep a budget for each host (the default), for prefixes of two lengths such as 24,48, for each destination, or one for all" },
	{ "ports", "PORTS", SETTING_REPEATS, parse_ports, IN_LIMIT(ports),
	  "Count only packets to these, such as tcp/22,25 or udp/53" },
	{ "source-ports", "PORTS", SETTING_REPEATS, parse_ports, IN_LIMIT(source_ports),
	  "Count only packets from these" },
	{ "regulars", "TIME", 0, parse_seconds, IN_LIMIT(regulars),
	  "Spare a shared budget the sources that came within this time, while it was not running out" },
	{ "ban", "TIME", 0, parse_seconds, IN_LIMIT(ban),
	  "Drop everything from a host or prefix that goes over, for this long" },
	{ "interfaces", "NAMES", SETTING_REPEATS, parse_zone, IN_LIMIT(interfaces),
	  "Apply the limit only on these of the attached interfaces: names or globs" },
	{ "count-only", NULL, 0, parse_flag, IN_LIMIT(count_only),
	  "Count what would be dropped, and pass it" },
	{ "bogons", NULL, 0, parse_flag, IN_LIMIT(bogons),
	  "Limit sources in private and other local space too" },
	{ 0 },
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(limit_settings) <= 32, "parse.c keeps a bit for each");

const struct setting *limit_setting_find(const char *name)
{
	for (const struct setting *setting = limit_settings; setting->name; setting++)
		if (!strcmp(setting->name, name))
			return setting;
	return NULL;
}

const char *limit_setting_apply(const struct setting *setting, struct limit *limit,
				const char *value)
{
	AUTO_FREE char *text = must(strdup(value));

	return setting->parse(text, (char *)limit + setting->offset);
}

const char *limit_set_name(struct limit *limit, const char *name)
{
	const size_t length = strspn(name, CONFIG_NAME_START "._-");

	if (!strspn(name, CONFIG_NAME_START) || name[length] || length > LIMIT_NAME_MAX)
		return "a limit's name is at most 56 letters, digits, dots, dashes and underscores, and starts with a letter or digit";
	memcpy(limit->name, name, length);
	return NULL;
}

const char *limit_parse(const char *text, struct limit *limit)
{
	AUTO_FREE char *copy = must(strdup(text));
	char *rest = copy;
	const char *problem;

	*limit = (struct limit){ 0 };
	problem = limit_set_name(limit, strsep(&rest, " "));
	for (char *value; !problem && (value = strsep(&rest, " "));) {
		const struct setting *setting;

		if (!*value)
			continue;
		setting = limit_setting_find(strsep(&value, "="));
		if (!setting || !value)
			return "write the keys of a limit with their values, such as 'traffic=syn rate=10/m'";
		problem = limit_setting_apply(setting, limit, value);
	}
	return problem ?: limit_conflict(limit);
}
