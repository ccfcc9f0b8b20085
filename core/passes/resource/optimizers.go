package resource

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// The formulas build their ops in TensorFlow's order, and read a variable again where TensorFlow does.
var optimizerPatterns = []rewrite.Pattern{
	update("decompose gradient descent", gradientDescent, "tf.ResourceApplyGradientDescent"),
	update("decompose momentum", momentum, "tf.ResourceApplyMomentum"),
	update("decompose Keras momentum", kerasMomentum, "tf.ResourceApplyKerasMomentum"),
	update("decompose Adagrad", adagrad, "tf.ResourceApplyAdagrad"),
	update("decompose Adagrad", adagradV2, "tf.ResourceApplyAdagradV2"),
	update("decompose proximal Adagrad", proximalAdagrad, "tf.ResourceApplyProximalAdagrad"),
	update("decompose Adam", adam, "tf.ResourceApplyAdam"),
	update("decompose RMSProp", rmsProp, "tf.ResourceApplyRMSProp"),
	update("decompose centered RMSProp", centeredRMSProp, "tf.ResourceApplyCenteredRMSProp"),
	update("decompose FTRL", ftrl, "tf.ResourceApplyFtrl", "tf.ResourceApplyFtrlV2"),
}

// descend subtracts a step from a variable.
func (f formula) descend(handle, step *ir.Value) { f.assign(handle, f.sub(f.read(handle), step)) }

func (f formula) nesterov() bool { return f.op.Attr("use_nesterov").Bool() }

func gradientDescent(f formula) {
	weights, rate, grad := f.in("var"), f.in("alpha"), f.in("delta")
	f.assign(weights, f.sub(f.read(weights), f.mul(rate, grad)))
}

func momentum(f formula) {
	weights, accumulator := f.in("var"), f.in("accum")
	rate, grad, decay := f.in("lr"), f.in("grad"), f.in("momentum")
	sum := f.add(f.mul(f.read(accumulator), decay), grad)
	f.assign(accumulator, sum)
	if f.nesterov() {
		f.descend(weights, f.add(f.mul(grad, rate), f.mul(sum, f.mul(decay, rate))))
	} else {
		f.descend(weights, f.mul(sum, rate))
	}
}

func kerasMomentum(f formula) {
	weights, accumulator := f.in("var"), f.in("accum")
	rate, grad, decay := f.in("lr"), f.in("grad"), f.in("momentum")
	kept, scaled := f.mul(f.read(accumulator), decay), f.mul(grad, rate)
	step := f.sub(kept, scaled)
	f.assign(accumulator, step)
	if f.nesterov() {
		step = f.sub(f.mul(step, decay), scaled)
	}
	f.assign(weights, f.add(f.read(weights), step))
}

func adagrad(f formula) {
	if slots := f.op.Attr("update_slots"); slots == nil || slots.Bool() {
		adagradWith(f, nil)
		return
	}
	operands := ir.Values(f.in("var"), f.in("accum"), f.in("lr"), f.scalar(0), f.in("grad"))
	f.Op("tf.ResourceApplyAdagradV2", operands, nil,
		ir.Named("update_slots", ir.Bool(false)), ir.Named("use_locking", ir.Bool(f.op.Attr("use_locking").Bool())))
}

func adagradV2(f formula) { adagradWith(f, f.in("epsilon")) }

func adagradWith(f formula, epsilon *ir.Value) {
	weights, accumulator, rate, grad := f.in("var"), f.in("accum"), f.in("lr"), f.in("grad")
	sum := f.add(f.read(accumulator), f.mul(grad, grad))
	scaled, root := f.mul(rate, grad), f.sqrt(sum)
	if epsilon != nil {
		root = f.add(root, epsilon)
	}
	f.descend(weights, f.div(scaled, root))
	f.assign(accumulator, sum)
}

func proximalAdagrad(f formula) {
	weights, accumulator, rate := f.in("var"), f.in("accum"), f.in("lr")
	l1, l2, grad := f.in("l1"), f.in("l2"), f.in("grad")
	one, zero := f.scalar(1), f.scalar(0)
	sum := f.add(f.read(accumulator), f.unary("tf.Square", grad))
	rate = f.mul(rate, f.unary("tf.Rsqrt", sum))
	moved := f.sub(f.read(weights), f.mul(grad, rate))
	shrunk := f.mul(f.unary("tf.Sign", moved),
		f.binary("tf.Maximum", f.sub(f.unary("tf.Abs", moved), f.mul(rate, l1)), zero))
	f.assign(weights, f.div(f.choose(f.compare("tf.Greater", l1, zero), shrunk, moved),
		f.binary("tf.Add", one, f.mul(rate, l2))))
	f.assign(accumulator, sum)
}

func adam(f formula) {
	weights, first, second := f.in("var"), f.in("m"), f.in("v")
	power1, power2 := f.in("beta1_power"), f.in("beta2_power")
	rate, beta1, beta2, epsilon, grad := f.in("lr"), f.in("beta1"), f.in("beta2"), f.in("epsilon"), f.in("grad")
	one := f.scalar(1)
	rate = f.mul(rate, f.div(f.sqrt(f.sub(one, power2)), f.sub(one, power1)))
	mean := f.add(f.mul(beta1, f.read(first)), f.mul(f.sub(one, beta1), grad))
	variance := f.add(f.mul(beta2, f.read(second)), f.mul(f.sub(one, beta2), f.unary("tf.Square", grad)))
	direction := mean
	if f.nesterov() {
		direction = f.add(f.mul(mean, beta1), f.mul(f.sub(one, beta1), grad))
	}
	f.descend(weights, f.div(f.mul(rate, direction), f.add(f.sqrt(variance), epsilon)))
	f.assign(first, mean)
	f.assign(second, variance)
}

func rmsProp(f formula) {
	weights, squares, velocity := f.in("var"), f.in("ms"), f.in("mom")
	rate, rho, decay, epsilon, grad := f.in("lr"), f.in("rho"), f.in("momentum"), f.in("epsilon"), f.in("grad")
	one := f.scalar(1)
	meanSquare := f.add(f.mul(f.read(squares), rho), f.mul(f.unary("tf.Square", grad), f.sub(one, rho)))
	f.assign(squares, meanSquare)
	step := f.add(f.mul(decay, f.read(velocity)), f.div(f.mul(rate, grad), f.sqrt(f.add(meanSquare, epsilon))))
	f.assign(velocity, step)
	f.descend(weights, step)
}

func centeredRMSProp(f formula) {
	weights, means, squares, velocity := f.in("var"), f.in("mg"), f.in("ms"), f.in("mom")
	rate, rho, decay, epsilon, grad := f.in("lr"), f.in("rho"), f.in("momentum"), f.in("epsilon"), f.in("grad")
	one := f.scalar(1)
	meanSquare := f.add(f.mul(f.mul(grad, grad), f.sub(one, rho)), f.mul(f.read(squares), rho))
	f.assign(squares, meanSquare)
	mean := f.add(f.mul(grad, f.sub(one, rho)), f.mul(f.read(means), rho))
	f.assign(means, mean)
	step := f.add(f.mul(decay, f.read(velocity)),
		f.div(f.mul(rate, grad), f.sqrt(f.add(f.sub(meanSquare, f.unary("tf.Square", mean)), epsilon))))
	f.assign(velocity, step)
	f.descend(weights, step)
}

func ftrl(f formula) {
	weights, accumulator, linear, grad := f.in("var"), f.in("accum"), f.in("linear"), f.in("grad")
	rate, l1, l2, power := f.in("lr"), f.in("l1"), f.in("l2"), f.in("lr_power")
	two, byRate := f.scalar(2), f.op.Attr("multiply_linear_by_lr").Bool()
	var shrinkage *ir.Value
	if f.op.Is("tf.ResourceApplyFtrlV2") {
		shrinkage = f.mul(f.in("l2_shrinkage"), f.read(weights))
	} else {
		shrinkage = f.mul(f.read(weights), f.scalar(0))
	}
	// The learning rate either multiplies the linear terms or divides the others.
	timesRate := func(x *ir.Value) *ir.Value {
		if byRate {
			return f.mul(x, rate)
		}
		return x
	}
	overRate := func(x *ir.Value) *ir.Value {
		if byRate {
			return x
		}
		return f.div(x, rate)
	}
	raised := func(x *ir.Value) *ir.Value { return f.binary("tf.Pow", x, f.unary("tf.Neg", power)) }
	shrunk := f.add(grad, f.mul(shrinkage, two))
	sum := f.add(f.read(accumulator), f.unary("tf.Square", grad))
	change := f.sub(timesRate(shrunk),
		f.mul(overRate(f.sub(raised(sum), raised(f.read(accumulator)))), f.read(weights)))
	f.assign(linear, f.add(f.read(linear), change))
	quadratic := f.add(overRate(raised(sum)), timesRate(f.mul(l2, two)))
	low, current := f.unary("tf.Neg", timesRate(l1)), f.read(linear)
	clipped := f.Value("tf.ClipByValue", ir.Values(current, low, timesRate(l1)), current.Type())
	f.assign(weights, f.div(f.sub(clipped, f.read(linear)), quadratic))
	f.assign(accumulator, sum)
}
