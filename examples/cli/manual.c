#include "manual.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "help.h"

/* mandoc's lint wants lines of at most 80 bytes, and an escape takes up to five. */
#define SOURCE_WIDTH 72

static const pmaint_parameter PARAMETERS[] = {PLUGIN_FLAG, {NULL}};

const pmaint_procedure MANUAL_ACTION = {
    .struct_size = sizeof MANUAL_ACTION,
    .flags = PMAINT_PROCEDURE_NO_TABLE,
    .name = "manual",
    .summary = "Print the manual page, with the actions of any plugins",
    .description = "It is in the format of man(7). To read it:\n\npaimonmaint manual | man -l -",
    .parameters = PARAMETERS,
};

static const char DESCRIPTION[] =
    "paimonmaint expires snapshots and partitions, removes orphan files, manages tags, branches "
    "and consumers, rolls back, checks, repairs and backs up Apache Paimon tables, also while "
    "Flink or Spark writes them. It takes the actions and flags of Paimon's action jar.\n\n"
    "A file is deleted only when no remaining snapshot, tag or changelog of any branch reaches "
    "it. Unreadable metadata stops the run, and a run that is killed is finished by the next. "
    "Every change has a --dry_run.\n\n"
    "Names of actions and flags ignore case, and take - for _. A value follows its flag as the "
    "next word, or after =. The result goes to standard output; warnings, errors and progress go "
    "to standard error.";

static const char *const ENVIRONMENT[][2] = {
    {"TZ", "The machine's time zone, which is the default of --time_zone."},
    {"AWS_*", "The endpoint, region and credentials of S3, where no --catalog_conf gives them."},
    {"HADOOP_CONF_DIR, HADOOP_HOME", "The configuration of HDFS."},
    {"HADOOP_USER_NAME", "The user, for HDFS and a Hive metastore."},
    {"HIVE_CONF_DIR", "The folder of hive-site.xml, where hive-conf-dir names none."},
    {"PAIMONMAINT_ARROW_MODULE", "The file of the module for Parquet and ORC, or none."},
    {"PAIMONMAINT_FLINK_ADDRESS, PAIMONMAINT_FLINK_JAR",
     "The last defaults of --flink_address and --flink_jar."},
    {"PAIMONMAINT_HISTORY", "The history file of the SQL prompt, or none if it is empty. Default: "
                            "~/.paimonmaint_history."},
};

/* Quotes and dashes stay as they are typed, so that they can be copied to a shell. */
static const char *escape_of(char c)
{
    switch (c) {
    case '\\':
        return "\\e";
    case '-':
        return "\\-";
    case '\'':
        return "\\(aq";
    case '`':
        return "\\(ga";
    case '"':
        return "\\(dq";
    case '~':
        return "\\(ti";
    case '^':
        return "\\(ha";
    default:
        return NULL;
    }
}

/* Returns the bytes that it takes. With a NULL `out` it only measures. */
static size_t write_escaped(FILE *out, const char *text, size_t length)
{
    size_t size = 0;

    for (size_t i = 0; i < length; i++) {
        const char plain[] = {text[i], '\0'};
        const char *escape = i == 0 && *text == '.' ? "\\&." : escape_of(text[i]);

        size += strlen(escape ? escape : plain);
        if (out)
            fputs(escape ? escape : plain, out);
    }
    return size;
}

static void print_name(const char *before, const char *name, const char *after)
{
    fputs(before, stdout);
    write_escaped(stdout, name, strlen(name));
    fputs(after, stdout);
}

/* A line of the source never ends a sentence, after which a formatter would add a blank. */
static void end_line(const char *next)
{
    puts(strchr(".?!", next[-1]) ? "\\&" : "");
}

/* Line breaks are kept, and an empty line becomes the macro `paragraph`. */
static void print_text(const char *text, const char *paragraph)
{
    const char *gap = NULL, *last = NULL;
    size_t column = 0;

    for (text += strspn(text, " \n"); *text;) {
        size_t length = strcspn(text, " \n"), size = write_escaped(NULL, text, length);

        if (column && (gap || column + size > SOURCE_WIDTH)) {
            end_line(last);
            column = 0;
        }
        if (gap)
            puts(gap);
        if (column)
            putchar(' ');
        column += write_escaped(stdout, text, length) + 1;
        last = text + length;

        size_t blanks = strspn(last, " \n");
        const char *first_break = memchr(last, '\n', blanks);
        gap = !first_break ? NULL : first_break[1] == '\n' ? paragraph : ".br";
        text = last + blanks;
    }
    if (column)
        end_line(last);
}

static void print_paragraph(const char *text)
{
    puts(".PP");
    print_text(text, ".PP");
}

static void print_flag(const pmaint_parameter *parameter)
{
    print_name(".TP\n\\fB\\-\\-", parameter->name, "\\fI");
    printf("%s\\fR%s\n", flag_placeholder(parameter), flag_remarks(parameter));
    print_text(parameter->help ? parameter->help : "", ".IP");
    if (parameter->aliases) {
        puts("Also called:");
        print_text(parameter->aliases, ".IP");
    }
}

static void print_flags(const pmaint_parameter *parameters)
{
    for (; parameters && parameters->name; parameters++)
        print_flag(parameters);
}

/* Those of an action with every trait are all that there are. */
static void print_shared_flags(void)
{
    const pmaint_procedure any = {.struct_size = sizeof any, .flags = UINT32_MAX};
    const pmaint_parameter *shared;

    puts(".SS Shared flags\nEach action names those of them that it takes.");
    for (size_t i = 0; (shared = pmaint_procedure_shared_parameter(&any, i)); i++)
        print_flag(shared);
}

static void print_shared_names(const pmaint_procedure *procedure)
{
    const pmaint_parameter *shared;

    for (size_t i = 0; (shared = pmaint_procedure_shared_parameter(procedure, i)); i++) {
        if (i == 0)
            puts(".PP\nShared flags:");
        print_name(".BR \\-\\-", shared->name,
                   pmaint_procedure_shared_parameter(procedure, i + 1) ? " ,\n" : " .\n");
    }
}

static void print_action(const pmaint_procedure *procedure)
{
    const action *what = action_named(procedure->name);
    const char *scope = action_scope(procedure);

    print_name(".SS ", procedure->name, what->operands ? " " : "");
    print_name("", what->operands ? what->operands : "", "\n");
    print_text(procedure->summary, ".PP");
    if (procedure->description)
        print_paragraph(procedure->description);
    if (scope)
        print_paragraph(scope);
    if (procedure->aliases) {
        puts(".PP\nAlso called:");
        print_text(procedure->aliases, ".PP");
    }
    print_flags(procedure->parameters);
    if (what->is_about_itself)
        return;
    if (target_flags_of(procedure) != TARGET_FLAGS)
        print_flags(target_flags_of(procedure));
    print_shared_names(procedure);
}

/* A reproducible build sets the date. */
static void print_title(void)
{
    const char *fixed = getenv("SOURCE_DATE_EPOCH");
    time_t now = fixed ? (time_t)strtoll(fixed, NULL, 10) : time(NULL);
    struct tm day = {0};

    gmtime_r(&now, &day);
    printf(".TH PAIMONMAINT 1 %04d-%02d-%02d \"libpaimonmaint %s\"\n.nh\n.ad l\n",
           day.tm_year + 1900, day.tm_mon + 1, day.tm_mday, pmaint_version());
    puts(".SH NAME\npaimonmaint \\- maintain Apache Paimon tables, without a JVM\n.SH "
         "SYNOPSIS\n.nf");
    for (const char *const *usage = USAGES; *usage; usage++)
        print_name("\\fBpaimonmaint\\fR ", *usage, "\n");
    puts(".fi");
}

int manual_run(const command *given, const secret_source *secrets)
{
    const pmaint_procedure *procedure;

    print_title();
    puts(".SH DESCRIPTION");
    print_text(DESCRIPTION, ".PP");
    puts(".SH OPTIONS");
    print_text(VALUES_HELP, ".PP");
    puts(".SS The table");
    print_flags(TARGET_FLAGS);
    puts(".SS General flags");
    print_flags(GENERAL_FLAGS);
    print_shared_flags();
    puts(".SH ACTIONS");
    for (size_t i = 0; (procedure = action_at(given->context, i)); i++)
        print_action(procedure);
    puts(".SH ENVIRONMENT");
    for (size_t i = 0; i < sizeof ENVIRONMENT / sizeof *ENVIRONMENT; i++) {
        print_name(".TP\n\\fB", ENVIRONMENT[i][0], "\\fR\n");
        print_text(ENVIRONMENT[i][1], ".IP");
    }
    puts(".SH EXIT STATUS");
    print_text(EXIT_STATUS_HELP, ".PP");
    print_paragraph("SIGINT or SIGTERM stops the run soon, and prints what was done. The same "
                    "signal again ends the process at once.");
    puts(".SH SEE ALSO\n.BR libpaimonmaint (3)");
    print_paragraph("The guides in the folder docs of the source. Start with operating.md.");
    return conclude(&(report){.secrets = secrets}, NULL);
}
