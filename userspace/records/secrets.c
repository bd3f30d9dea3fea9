// SPDX-License-Identifier: GPL-2.0
/*
 * Lists the usual places of secrets in a command line, and finds where each value ends.
 *
 * A rule is matched against all the arguments at once, so \0 in it is the end of one. If
 * the rule has a group, that is the secret. Otherwise it matches what comes before the
 * secret, whose end depends on whether the argument is itself a shell command.
 */
#include "secrets.h"

/* The start of an argument, or of a word in a shell command. */
#define WORD "(?<![^\\0\\s'\"])"
#define GAP "[\\0\\s]+"
#define NAME                                                                 \
	"(?i:[\\w.-]{0,64}(?:password|passwd|passphrase|secret|token|_auth|" \
	"(?:api|access|secret|private|account|master|license)[_-]?key|"      \
	"secret_key_base)|(?:[\\w.-]{0,64}[_.-])?(?:pass|pwd|pw))"
/* One of the @programs, or the last match of this rule, and then @option in the same command. */
#define OPTION_OF(programs, option)                                      \
	"(?:(?<![^\\0\\s/'\"(])(?:" programs ")(?=[\\0\\s])|\\G(?!\\A))" \
	"[^;|&\\n]{0,1024}?[\\0\\s]" option

/* clang-format off */
static const char *const sources[] = {
	/* TOKEN=..., --password=... and ?api_key=..., but not the shell's PWD */
	"(?<![\\w./-])(?!PWD=)" NAME "=",
	WORD "--?(?!no-|ask-|prompt-|with-)(?=\\w)" NAME GAP
		"(?!-|(?:pass|env|file|fd):|stdin\\b)",
	"\"" NAME "\\\\?\"\\s*:\\s*\\\\?\"((?:[^\"\\\\\\0]|\\\\[^\"\\0])+)",
	/* URLs, with a password that may have an "@" or a "/", or with only a token */
	"://[^/:@\\s\\0]{0,256}:([^/\\s\\0]{1,1024}(?=@)|(?!\\d+/)[^@\\s\\0]{1,1024}(?=@))",
	"https?://([\\w-]{20,256})@",
	"[?&](?i:key|sig|signature|x-amz-signature)=([^&#\\s\\0'\"]+)",
	/* HTTP headers */
	"(?<![\\w:/.-])(?i:(?:proxy-)?authorization|cookie|api-?key|"
		"[\\w-]{1,40}-(?:token|api-?key|secret)): *+"
		"(?i:(?:bearer|basic|token|digest|negotiate|apikey|splunk) +)?+"
		"([^$'\"\\0\\r\\n][^'\"\\0\\r\\n]*)",
	"(?i:\\b(?:identified by|password) +')([^'\\0]+)",
	/* Options that mean something else to other programs */
	OPTION_OF("mysql\\w*|mariadb[\\w-]*|7z[ar]?|rar|unrar", "-p(?![\\0\\s])"),
	"(?<![^\\0\\s/'\"(])sshpass" GAP "(?:-v" GAP ")?-p[\\0\\s]?",
	OPTION_OF("(?:docker|podman|nerdctl|skopeo|oc|az)" GAP "login|"
		  "useradd|usermod|mongo\\w*", "-p" GAP),
	OPTION_OF("curl", "(?:-[sSLfkv]*[uU]|--(?:proxy-)?user)[\\0 =]?['\"]?[^:\\0\\s]*:"),
	OPTION_OF("smbclient|rpcclient", "(?:-U|--user)[\\0 =]?['\"]?[^%\\0\\s]*%"),
	OPTION_OF("redis-cli|valkey-cli", "-a" GAP),
	OPTION_OF("ldap\\w+", "-w" GAP),
	OPTION_OF("zip|unzip|ipmitool|mosquitto_\\w+", "-P" GAP),
	OPTION_OF("openssl", "-k" GAP),
	WORD "-pass(?:in|out|word)?" GAP "['\"]?pass:",
};
/* clang-format on */

GPtrArray *provcap_secret_rules_new(void)
{
	GPtrArray *rules =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);

	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
		g_ptr_array_add(rules,
				g_regex_new(sources[i], G_REGEX_RAW, 0, NULL));
	return rules;
}

static const char *item_at(const struct provcap_words *words, const char *byte)
{
	const char *before = memrchr(words->text, '\0', byte - words->text);

	return before ? before + 1 : words->text;
}

/*
 * Whether the argument @item is a whole command: that of "sh -c" or ssh, or the title that
 * a process has given itself.
 */
static bool is_command(const struct provcap_words *words, const char *item)
{
	const char *before = item > words->text ? item_at(words, item - 1) :
						  NULL;

	if (words->is_environment)
		return false;
	return !before || !strcmp(basename(words->text), "ssh") ||
	       (before[0] == '-' && before[1] != '-' &&
		g_str_has_suffix(before, "c"));
}

/* The quote that is open at @value, if it was opened within the same word, or else NUL. */
static char open_quote(const char *item, const char *value)
{
	const char *word = value;
	char quote = '\0';

	while (word > item && !g_ascii_isspace(word[-1]))
		word--;
	for (; word < value; word++) {
		if (*word == quote)
			quote = '\0';
		else if (!quote && (*word == '\'' || *word == '"'))
			quote = *word;
	}
	return quote;
}

/* The end of the shell word that goes on at @at, in which @quote is open unless it is NUL. */
static const char *end_of_word(const char *at, char quote)
{
	if (quote)
		return strchrnul(at, quote);
	for (; *at && (quote || !strchr(" \t\n;&|<>)", *at)); at++) {
		if (*at == quote)
			quote = '\0';
		else if (!quote && (*at == '\'' || *at == '"'))
			quote = *at;
		else if (*at == '\\' && quote != '\'' && at[1])
			at++;
	}
	return at;
}

/* In a list such as "password=a,user=b", a value ends where the next one is named. */
static const char *end_within_list(const char *at, const char *end)
{
	for (; at < end; at++) {
		const char *name = at + 1;

		if (!strchr("&,;", *at))
			continue;
		while (g_ascii_isalpha(*name) || *name == '_')
			name++;
		if (name > at + 1 && *name == '=')
			break;
	}
	return at;
}

/* The end of the @value that follows the text from @match on. */
static const char *end_of_value(const struct provcap_words *words,
				const char *match, const char *value)
{
	const char *item = item_at(words, value);
	const char *end = strchr(value, '\0');

	if (is_command(words, item) || memchr(item, ' ', value - item)) {
		/* A variable or a command's output is no secret yet, and must stay visible. */
		if (strchr("$`", value[*value == '"']))
			return value;
		end = end_of_word(value, open_quote(item, value));
	}
	if (value[-1] == '=' && *match != '-' && !words->is_environment)
		return end_within_list(value, end);
	return end;
}

static bool apply(const GRegex *rule, struct provcap_words *words)
{
	g_autoptr(GMatchInfo) match = NULL;
	g_autoptr(GError) error = NULL;
	int start, end, value;

	g_regex_match_full(rule, words->text, words->size, 0, 0, &match,
			   &error);
	while (!error && g_match_info_matches(match)) {
		if (g_regex_get_capture_count(rule)) {
			g_match_info_fetch_pos(match, 1, &value, &end);
		} else {
			g_match_info_fetch_pos(match, 0, &start, &value);
			end = (int)(end_of_value(words, words->text + start,
						 words->text + value) -
				    words->text);
		}
		memset(words->secret + value, true, end - value);
		g_match_info_next(match, &error);
	}
	return !error;
}

/* @words->text has a NUL after its last byte, even if that is a NUL too. */
bool provcap_secrets_find(const GPtrArray *rules, struct provcap_words *words)
{
	for (guint i = 0; i < rules->len; i++) {
		if (!apply(rules->pdata[i], words))
			return false;
	}
	return true;
}
