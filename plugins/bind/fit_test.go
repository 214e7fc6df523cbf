package bind

import (
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/core"
)

const smallData = `local X = lab.synth.subspaces{features = 30, subspaces = 2, dimension = 2, per_subspace = 20, outliers = 4}.X; `

func TestFitFromLua(t *testing.T) {
	runLua(t, smallData+`
		local fit = lab.lrr(X, { lambda = 0.4 })
		assert(fit.method == "lrr" and fit.converged and fit.gap < 1e-6 and fit.lambda == 0.4)
		assert(fit.rank == 4 and #fit.history == fit.iterations and #fit.scores == 44)
		assert(fit.scores[1] == 0 and fit.scores[44] > 0)
		local _, values = fit:factors()
		local objective = 0
		for _, v in ipairs(values) do objective = objective + v end
		for _, v in ipairs(fit.scores) do objective = objective + 0.4 * v end
		assert(math.abs(objective / fit.objective - 1) < 1e-6)
		assert(lab.fit("lrr:lambda=0.4", X).objective == fit.objective)
		assert(lab.fit("lrr-psd", X, { lambda = 0.4 }).objective == lab.lrr_psd(X, { lambda = 0.4 }).objective)
		assert(lab.lrr(X).lambda > 0)`)
	failLua(t, smallData+`lab.lrr(X, { lambda = 0 })`, "lambda must be above 0")
	failLua(t, smallData+`lab.lrr(X, { lambda = 1e-6 }):row_space()`, "raise lambda")
}

func TestVariantsOfLRRFromLua(t *testing.T) {
	runLua(t, smallData+`
		local function near(a, b) return math.abs(a / b - 1) < 1e-5 end
		local best = lab.lrr(X, { lambda = 0.4 }).objective
		assert(near(lab.lrr(X, { lambda = 0.4, solver = "alm" }).objective, best))
		assert(near(lab.lrr_dictionary(X, X * 1, { lambda = 0.4 }).objective, best))
		assert(near(lab.lrr_exact(X).objective, 8) and near(lab.lrr_exact(X, X * 2).objective, 4))
		local basis, fit = lab.lrr_transposed(X:t(), { lambda = 0.4 })
		assert(fit.objective == best and basis.rows == 44 and basis.cols == 4)`)
	failLua(t, smallData+`lab.lrr_exact(X + 1, X)`, "outside the dictionary's span")
}

func TestUnfinishedAndReducedFitsWarn(t *testing.T) {
	var warnings strings.Builder
	host := testHost(t)
	host.Stderr = &warnings
	if _, err := host.Run(t.Context(), scriptOf(smallData+`
		local fit = lab.lrr(X, { lambda = 0.4, max_iterations = 1, rank = 5 })
		assert(not fit.converged and fit.reduced_rank == 5)`), nil); err != nil {
		t.Fatal(err)
	}
	if said := warnings.String(); !strings.Contains(said, "raise max-iterations or tol") || !strings.Contains(said, "to rank 5") {
		t.Errorf("the warnings are %q", said)
	}
}

func TestAWarningNamesOnlyOptionsThatExist(t *testing.T) {
	for method, ending := range map[string]string{"ssc": "after 7 iterations\n", "rpca1": "raise max-iterations or tol\n"} {
		var warnings strings.Builder
		host := testHost(t)
		host.Stderr = &warnings
		s := host.newInterpreter(t.Context())
		_, err := (&call{interpreter: s}).fitted(&core.Fit{Method: method, Convergence: core.Convergence{Iterations: 7}}, nil)
		if said := warnings.String(); err != nil || !strings.HasSuffix(said, ending) {
			t.Errorf("%s gave %v and the warning %q", method, err, said)
		}
	}
}

func TestTransposedLRRLeavesOutCorruptFeaturesByDefault(t *testing.T) {
	runLua(t, `
		local data = lab.synth.subspaces{ features = 60, subspaces = 3, dimension = 3, per_subspace = 100, corrupt_rows = 3 }
		assert(lab.lrr_transposed(data.X).cols == 9)`)
}
