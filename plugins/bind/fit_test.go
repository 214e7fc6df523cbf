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

func TestL1ErrorRemovesSpikesAtItsOwnLambda(t *testing.T) {
	runLua(t, `
		local clean = lab.synth.subspaces{features = 60, subspaces = 3, dimension = 2, per_subspace = 40}.X
		local spikes = lab.matrix.randn(60, 120):map(function(v) return math.abs(v) > 2 and v / 4 or 0 end)
		local fit = lab.lrr_l1(clean + spikes)
		assert(fit.method == "lrr-l1" and fit.converged)
		local left = (fit:E() - spikes):norm() / spikes:norm()
		assert(left < 0.2, left)
		assert(math.abs(lab.lrr_l1((clean + spikes) * 1000).objective / fit.objective - 1) < 1e-3)`)
}

// Each view has one subspace for two of the three groups.
func TestMultiTaskPartsGroupsThatNoViewDoes(t *testing.T) {
	runLua(t, `
		local function view(first, second, third)
			local bases, parts = lab.matrix.randn(20, 4), {}
			for g, plane in ipairs{ first, second, third } do
				parts[g] = bases:columns{ 2 * plane - 1, 2 * plane } * lab.matrix.randn(2, 30)
			end
			return lab.matrix.hstack(unpack(parts)) + lab.matrix.randn(20, 90) * 0.05
		end
		local views, labels = { view(1, 1, 2), view(1, 2, 2), view(1, 2, 1) }, {}
		for i = 1, 90 do labels[i] = math.ceil(i / 30) end
		local function accuracy(fit) return lab.metrics.accuracy(labels, (lab.spectral(fit:affinity("abs"), 3))) end
		local fit = lab.lrr_multitask(views)
		assert(fit.converged and fit:E().rows == 60 and #fit.scores == 90)
		assert(accuracy(fit) > 0.95 and accuracy(lab.lrr(views[1])) < 0.8, accuracy(fit))`)
	failLua(t, smallData+`lab.lrr_multitask{ X, X:t() }`, "view 2 has 30 samples")
}
