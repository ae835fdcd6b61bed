/* Every scenario, disturbed at each of its FileIO calls in turn. */
#include "fault/trial.h"
#include "flink/flink.h"

typedef struct disturbance {
    const char *name;
    test_fault fault;
    bool dies; /* No later call has any effect, and nobody hears the outcome. */
} disturbance;

static void cancel(void *call)
{
    pmaint_call_cancel(call);
}

static void spoil_this_path(void *call)
{
    pmaint_strings paths = faults_calls(CALL_ANY, NULL);

    (void)call;
    FAULT(.path = paths.items[paths.count - 1]);
}

static const disturbance DISTURBANCES[] = {
    {"failing once at call", {0}},
    {"failing for good from call", {.for_good = true}},
    {"failing for good on the path of call", {.hook = spoil_this_path}},
    {"failing after the effect of call", {.calls = CALL_CHANGE | CALL_LIST, .after_effect = true}},
    {"dying after call", {.calls = CALL_CHANGE, .after_effect = true}, true},
    {"cancelled at call", {.hook = cancel}},
};

typedef struct series {
    const disturbance *how;
    size_t calls;
} series;

static void count_calls(trial *self, void *payload)
{
    series *all = payload;
    answer ignored;

    faults_reset();
    ASSERT_OK(job_run(&ignored, &self->job, test_context(), NULL));
    all->calls = faults_calls(all->how->fault.calls, NULL).count;
    faults_reset();
}

static void disturb(trial *self, void *payload)
{
    const disturbance *how = ((series *)payload)->how;
    test_fault fault = how->fault;
    answer given;

    fault.nth = (size_t)self->number;
    fault.payload = test_call();
    faults_reset();

    const test_fault *armed = faults_add(fault);
    if (how->dies)
        FAULT(.calls = fault.calls, .nth = fault.nth + 1, .for_good = true);
    _mark_point(self->label, self->number);

    pmaint_error *error = job_run(&given, &self->job, test_context(), fault.payload);
    faults_reset();
    if (!armed->fired)
        TRIAL_FAIL(self, "the call was never made");

    pmaint_status expected = fault.hook == cancel ? PMAINT_ECANCELLED : PMAINT_EIO;
    trial_judge(self, trial_check_reply(self, error, &given, expected) || how->dies);
    faults_reset();
}

START_TEST(no_failure_of_storage_breaks_a_root_and_a_rerun_finishes)
{
    trial *self = trial_open(&SCENARIOS[_i], false);

    faults_include_parts();
    for (size_t i = 0; i < PMAINT_COUNT(DISTURBANCES); i++) {
        series all = {&DISTURBANCES[i]};

        trial_case(self, "counting", 0, count_calls, &all);
        for (size_t nth = 1; nth <= all.calls; nth++)
            if (trial_includes(self, all.how->name, nth, all.calls))
                trial_case(self, all.how->name, nth, disturb, &all);
    }
}
END_TEST

static bool has_scenario(const pmaint_procedure *procedure)
{
    /* A job on Flink changes the files itself, and `repair` changes only a metastore. */
    bool changes = (procedure->flags & (PMAINT_PROCEDURE_CHANGES | PMAINT_PROCEDURE_DELETES)) &&
                   procedure->run != pmaint__run_on_flink &&
                   !pmaint__equal(procedure->name, "repair");

    for (int i = 0; i < SCENARIO_COUNT; i++)
        if (pmaint__equal(SCENARIOS[i].words[0], procedure->name) &&
            !(changes && SCENARIOS[i].only_reads))
            return true;
    return false;
}

START_TEST(every_procedure_has_a_scenario)
{
    const pmaint_procedure *procedure;
    pmaint_strings untried = {0};

    for (size_t i = 0; (procedure = pmaint_procedure_at(test_context(), i)); i++)
        if (!has_scenario(procedure))
            TEST_PUSH(&untried, procedure->name);
    ck_assert_msg(!untried.count, "test/fault/scenarios.c lacks %s", names_text(untried));
}
END_TEST

void test_suite(TCase *tests)
{
    tcase_add_test(tests, every_procedure_has_a_scenario);
    trial_add(tests, no_failure_of_storage_breaks_a_root_and_a_rerun_finishes, true);
}
